#include "generator/slow_play.h"

#include "generator/gameplay.h"

#include <stdlib.h>

enum {
    SNAPSHOT_ROUND_KILOBYTES = 32,
    SMALL_ROUND_KILOBYTES = 2,
    ROUND_MILLISECONDS = 50,
    DRAIN_MILLISECONDS = 50
};

place slow_play_outskirts(unsigned talker) {
    return (place){.x = 8200, .y = -100.0 * talker, .cell = 0xE010 + talker, .worldspace = COMMONWEALTH};
}

void slow_play_arrive(slow_play *self, slow_readers readers) {
    builder *build = self->build;
    bool host_is_slow = readers == HOST_READS;
    unsigned block = builder_block(build, MOVE_TOGETHER);
    self->host = host_is_slow ? builder_join_small(build, TOWN) : builder_open(build, MOVE_JOIN, TOWN);
    /* Others come before and after it in the relay's list. */
    self->talkers[0] = builder_open(build, MOVE_JOIN, slow_play_outskirts(0));
    LIST_ADD(self->slow, host_is_slow ? self->host : builder_join_small(build, TOWN));
    if (readers == TWO_READ) {
        LIST_ADD(self->slow, builder_join_small(build, TOWN));
    }
    for (unsigned i = 1; i < TALKERS; i++) {
        self->talkers[i] = builder_open(build, MOVE_JOIN, slow_play_outskirts(i));
    }
    if (readers == TWO_READ_UNLIKE) {
        LIST_ADD(self->slow, builder_open(build, MOVE_JOIN, TOWN));
    }
    self->far_away = builder_open(build, MOVE_JOIN, VAULT);
    builder_end(build, block);
    unsigned near[FULL_SNAPSHOT] = {self->talkers[0], self->far_away};
    for (unsigned i = 2; i < FULL_SNAPSHOT; i++) {
        near[i] = self->slow.items[0];
    }
    gameplay_write_snapshot(build, FULL_SNAPSHOT, &(player_list){near, FULL_SNAPSHOT, 0}, 400,
                            &self->snapshot);
    gameplay_show_places(build);
}

/* Nobody sends more than four lines. */
static void add_round(slow_play *self) {
    builder *build = self->build;
    unsigned reader = self->slow.items[self->events % self->slow.count];
    for (unsigned i = 0; i < TALKERS; i++) {
        if (self->filled_with == SMALL_PACKETS) {
            gameplay_send_transform(build, self->talkers[i]);
            gameplay_send(build, self->talkers[i], COPROTO_COMBAT_HIT, reader);
        } else {
            session_add(&build->made,
                        (move){.kind = MOVE_SEND, .client = self->host, .text = self->snapshot.bytes});
        }
        gameplay_send_transform(build, self->talkers[i]);
        gameplay_send(build, self->talkers[i], COPROTO_COMBAT_HIT, reader);
    }
    gameplay_send(build, self->host, COPROTO_WORLD_STATE, reader);
    if (self->filled_with == SMALL_PACKETS) {
        gameplay_send(build, self->host, COPROTO_NPC_STATE, reader);
    }
    gameplay_send_transform(build, self->far_away);
    gameplay_send_transform(build, reader);
    gameplay_send(build, reader, COPROTO_COMBAT_HIT, self->talkers[0]);
}

/* The judge has little to weigh for these, however long they wait, since nobody moves. */
static void add_round_of_hits(slow_play *self) {
    for (unsigned i = 0; i < TALKERS * MOST_HITS_A_ROUND; i++) {
        gameplay_send(self->build, self->talkers[i / MOST_HITS_A_ROUND], COPROTO_COMBAT_HIT,
                      self->slow.items[0]);
    }
}

void slow_play_rounds(slow_play *self, unsigned rounds, unsigned sip) {
    builder *build = self->build;
    unsigned loop = builder_loop(build, rounds, 0);
    for (size_t i = 0; sip > 0 && i < self->slow.count; i++) {
        builder_add(build, MOVE_READ_SOME, self->slow.items[i], sip / (unsigned)(1 + 2 * i));
    }
    (self->filled_with == ONLY_HITS ? add_round_of_hits : add_round)(self);
    if (!self->is_brief) {
        builder_wait(build, ROUND_MILLISECONDS);
    }
    /* A relay that is short of processor time would otherwise fall ever further behind. */
    builder_await_owed(build);
    builder_end(build, loop);
}

void slow_play_event(slow_play *self) {
    builder *build = self->build;
    unsigned *talker = &self->talkers[self->events % TALKERS];
    unsigned reader = self->slow.items[0];
    place was_at = builder_player(build, *talker)->at;
    switch (self->events++ % 4) {
    case 0:
    case 2:
        builder_leave(build, *talker, random_one_in(&build->source, 2));
        *talker = builder_open(build, MOVE_JOIN, was_at);
        gameplay_send_transform(build, *talker);
        break;
    case 1:
        gameplay_move(build, *talker, VAULT);
        gameplay_move(build, *talker, was_at);
        break;
    default:
        gameplay_move(build, reader, VAULT);
        gameplay_send_transform(build, self->far_away);
        gameplay_send_transform(build, *talker);
        gameplay_move(build, reader, TOWN);
    }
    /* So nobody times out, whoever the rounds leave silent and however slow the machine is. */
    gameplay_send_transform(build, reader);
    gameplay_send_transform(build, self->far_away);
}

void slow_play_set_reading(slow_play *self, move_kind kind) {
    for (size_t i = 0; i < self->slow.count; i++) {
        builder_add(self->build, kind, self->slow.items[i], 0);
    }
}

unsigned slow_play_rounds_for(const slow_play *self, unsigned kilobytes) {
    return kilobytes /
           (self->filled_with == FULL_SNAPSHOTS ? SNAPSHOT_ROUND_KILOBYTES : SMALL_ROUND_KILOBYTES);
}

/* The first packets after the client reads again race what is queued for it. */
void slow_play_catch_up(slow_play *self, bool in_play) {
    builder *build = self->build;
    unsigned block = builder_block(build, MOVE_TOGETHER);
    slow_play_set_reading(self, MOVE_RESUME);
    if (in_play) {
        add_round(self);
        builder_await_owed(build);
        add_round(self);
    }
    builder_end(build, block);
    builder_wait(build, DRAIN_MILLISECONDS);
}

void slow_play_on(slow_play *self, unsigned seconds) {
    builder *build = self->build;
    builder_wait(build, OWED_AGAIN_MILLISECONDS);
    gameplay_roll_call(build);
    slow_play_rounds(self, 2, 0);
    for (unsigned second = 1; second < seconds; second += 4) {
        builder_wait(build, 4000);
        gameplay_roll_call(build);
    }
}

void slow_play_finish(slow_play *self) {
    gameplay_roll_call(self->build);
    builder_check_capacity(self->build);
    free(self->slow.items);
    text_free(&self->snapshot);
}
