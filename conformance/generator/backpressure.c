/* A reader falls behind while the others play, reads slowly, catches up and plays on (O-21). */
#include "generator/gameplay.h"
#include "generator/kind.h"

#include <stdlib.h>

enum {
    SNAPSHOT_ROUND_KILOBYTES = 32,
    SMALL_ROUND_KILOBYTES = 2,
    ROUND_MILLISECONDS = 50,
    TALKERS = 3,
    OWED_AGAIN_MILLISECONDS = 2600, /* O-21's 2 s, after reading all */
    NOTICE_MILLISECONDS = 2200,     /* for a relay to notice that a reader has stopped */
    DRAIN_MILLISECONDS = 50
};

typedef enum {
    GUEST_READS,
    HOST_READS,
    TWO_READ,
    TWO_READ_UNLIKE /* one has the usual buffer */
} slow_readers;
typedef enum {
    CATCHES_UP_IN_PLAY,
    CATCHES_UP_IN_SILENCE,
    CATCHES_UP_AFTER_HANDOVERS,
    LEAVES_BEHIND,
} ending;

typedef enum { FULL_SNAPSHOTS, SMALL_PACKETS, ONLY_HITS } filler;

typedef struct {
    const char *name, *title;
    unsigned kilobytes; /* that it falls behind by */
    unsigned sip;       /* bytes that it reads in a round of slow reading */
    ending ends;
    slow_readers readers;
    filler filled_with;
    unsigned stalls;       /* 0 for one */
    unsigned plays_on_for; /* seconds; with 0, the case ends before all is owed again */
    bool is_extra;
} plan;

/* clang-format off */
static const plan PLANS[] = {
    {"brief/sips", "A reader that is a little behind reads in sips", 130, 9000, CATCHES_UP_IN_PLAY, .stalls = 0},
    {"brief/gulps", "A reader that is behind reads in gulps", 260, 45000, CATCHES_UP_IN_PLAY, .stalls = 0},
    {"brief/silence", "A reader catches up while nobody sends", 200, 20000, CATCHES_UP_IN_SILENCE, .stalls = 0},
    {"brief/two-readers", "Two readers are behind by different amounts", 200, 25000, CATCHES_UP_IN_PLAY, .readers = TWO_READ},
    {"brief/leaves", "A reader leaves while it is behind, and others join", 200, 20000, LEAVES_BEHIND, .stalls = 0},
    {"brief/two-leave", "Two readers leave while they are behind, and others join", 130, 0, LEAVES_BEHIND, .readers = TWO_READ},
    {"little", "A reader falls behind by a little, again and again", 100, 16000, CATCHES_UP_IN_PLAY, .stalls = 4, .plays_on_for = 1},
    {"lot", "Two readers fall behind by more than a megabyte", 1400, 24000, CATCHES_UP_IN_PLAY, .readers = TWO_READ, .plays_on_for = 1},
    {"host", "The host falls behind by hundreds of small packets", 150, 1500, CATCHES_UP_IN_PLAY, .readers = HOST_READS, .filled_with = SMALL_PACKETS, .plays_on_for = 1, .is_extra = true},
    {"host-far-behind", "The host falls behind by over a megabyte of hits", 1300, 0, CATCHES_UP_IN_PLAY, .readers = HOST_READS, .filled_with = ONLY_HITS, .plays_on_for = 1, .is_extra = true},
    {"handovers", "The host changes twice while a reader is behind", 330, 8000, CATCHES_UP_AFTER_HANDOVERS, .plays_on_for = 1, .is_extra = true},
    {"host-leaves", "The host leaves while it is behind", 100, 0, LEAVES_BEHIND, .readers = HOST_READS, .filled_with = SMALL_PACKETS, .plays_on_for = 1, .is_extra = true},
    {"small-packets", "A reader falls behind by thousands of small packets", 500, 3000, CATCHES_UP_IN_SILENCE, .filled_with = SMALL_PACKETS, .plays_on_for = 1, .is_extra = true},
    {"once", "A reader falls behind once, and then keeps up for long", 330, 0, CATCHES_UP_IN_SILENCE, .plays_on_for = 35, .is_extra = true},
    {"five-megabytes", "Two readers, one with the usual buffer, fall behind by 5 MB", 5000, 0, CATCHES_UP_IN_SILENCE, .readers = TWO_READ_UNLIKE, .plays_on_for = 1, .is_extra = true},
};
/* clang-format on */

typedef struct {
    builder *build;
    const plan *planned;
    unsigned host, talkers[TALKERS], far_away;
    player_list slow;
    text snapshot; /* a full one, nearly all for the slow reader; `$n` makes each sending differ */
    unsigned events;
} scene;

/* Within sight of the town, but not of the NPCs of the slow reader. */
static place outskirts(unsigned talker) {
    return (place){.x = 8200, .y = -100.0 * talker, .cell = 0xE010 + talker, .worldspace = COMMONWEALTH};
}

static void arrive(scene *self) {
    builder *build = self->build;
    bool host_is_slow = self->planned->readers == HOST_READS;
    unsigned block = builder_block(build, MOVE_TOGETHER);
    self->host = host_is_slow ? builder_join_small(build, TOWN) : builder_open(build, MOVE_JOIN, TOWN);
    /* Others come before and after it in the relay's list. */
    self->talkers[0] = builder_open(build, MOVE_JOIN, outskirts(0));
    LIST_ADD(self->slow, host_is_slow ? self->host : builder_join_small(build, TOWN));
    if (self->planned->readers == TWO_READ) {
        LIST_ADD(self->slow, builder_join_small(build, TOWN));
    }
    for (unsigned i = 1; i < TALKERS; i++) {
        self->talkers[i] = builder_open(build, MOVE_JOIN, outskirts(i));
    }
    if (self->planned->readers == TWO_READ_UNLIKE) {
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
static void add_round(scene *self) {
    builder *build = self->build;
    unsigned reader = self->slow.items[self->events % self->slow.count];
    for (unsigned i = 0; i < TALKERS; i++) {
        if (self->planned->filled_with == SMALL_PACKETS) {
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
    if (self->planned->filled_with == SMALL_PACKETS) {
        gameplay_send(build, self->host, COPROTO_NPC_STATE, reader);
    }
    gameplay_send_transform(build, self->far_away);
    gameplay_send_transform(build, reader);
    gameplay_send(build, reader, COPROTO_COMBAT_HIT, self->talkers[0]);
}

/* The judge has little to weigh for these, however long they wait, since nobody moves. */
static void add_round_of_hits(scene *self) {
    for (unsigned i = 0; i < TALKERS * MOST_HITS_A_ROUND; i++) {
        gameplay_send(self->build, self->talkers[i / MOST_HITS_A_ROUND], COPROTO_COMBAT_HIT,
                      self->slow.items[0]);
    }
}

static void play_rounds(scene *self, unsigned rounds, unsigned sip) {
    builder *build = self->build;
    unsigned loop = builder_loop(build, rounds, 0);
    for (size_t i = 0; sip > 0 && i < self->slow.count; i++) {
        builder_add(build, MOVE_READ_SOME, self->slow.items[i], sip / (unsigned)(1 + 2 * i));
    }
    (self->planned->filled_with == ONLY_HITS ? add_round_of_hits : add_round)(self);
    if (self->planned->plays_on_for > 0) {
        builder_wait(build, ROUND_MILLISECONDS);
    } else {
        builder_await_owed(build);
    }
    builder_end(build, loop);
}

/* Each comes in turn. */
static void add_event(scene *self) {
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
}

static void set_reading(scene *self, move_kind kind) {
    for (size_t i = 0; i < self->slow.count; i++) {
        builder_add(self->build, kind, self->slow.items[i], 0);
    }
}

static void fall_behind(scene *self) {
    const plan *planned = self->planned;
    bool is_brief = planned->plays_on_for == 0;
    unsigned rounds = planned->kilobytes / (planned->filled_with == FULL_SNAPSHOTS ? SNAPSHOT_ROUND_KILOBYTES
                                                                                   : SMALL_ROUND_KILOBYTES);
    unsigned parts = rounds > 16 ? 4 : 2;
    set_reading(self, MOVE_STALL);
    for (unsigned part = 0; part < parts; part++) {
        play_rounds(self, (rounds + part) / parts, 0);
        add_event(self);
    }
    for (unsigned part = 0; planned->sip > 0 && part < parts; part++) {
        play_rounds(self,
                    is_brief                                ? 3
                    : planned->filled_with == SMALL_PACKETS ? 12
                    : planned->stalls > 0                   ? 2
                                                            : 4,
                    planned->sip);
        add_event(self);
    }
}

/* The first packets after the client reads again race what is queued for it. */
static void catch_up(scene *self) {
    builder *build = self->build;
    unsigned block = builder_block(build, MOVE_TOGETHER);
    set_reading(self, MOVE_RESUME);
    if (self->planned->ends == CATCHES_UP_IN_PLAY) {
        add_round(self);
        builder_await_owed(build);
        add_round(self);
    }
    builder_end(build, block);
    builder_wait(build, DRAIN_MILLISECONDS);
}

/* No later packet covers these changes up, so the reader gets whatever the relay has held for it. */
static void catch_up_after_changes(scene *self) {
    builder *build = self->build;
    builder_wait(build, self->planned->plays_on_for > 0 ? NOTICE_MILLISECONDS : 0);
    play_rounds(self, 2, 0);
    gameplay_move(build, self->talkers[1], VAULT);
    builder_leave(build, self->talkers[2], false);
    self->talkers[2] = builder_open(build, MOVE_JOIN, outskirts(2));
    catch_up(self);
    builder_wait(build, self->planned->plays_on_for > 0 ? OWED_AGAIN_MILLISECONDS : 0);
    gameplay_move(build, self->talkers[1], outskirts(1));
    gameplay_send_transform(build, self->talkers[2]);
}

/* On most relays the earliest arrival is host, and after two handovers that is the reader. */
static void replace_the_earliest(scene *self) {
    for (unsigned i = 0; i < 3; i++) {
        player_list present = builder_present(self->build);
        builder_leave(self->build, present.items[present.items[0] == self->slow.items[0]], i == 1);
        free(present.items);
        gameplay_send_transform(self->build, builder_open(self->build, MOVE_JOIN, TOWN));
        gameplay_roll_call(self->build);
    }
}

static void play_on(scene *self) {
    builder *build = self->build;
    if (self->planned->plays_on_for > 0) {
        builder_wait(build, OWED_AGAIN_MILLISECONDS);
        gameplay_roll_call(build);
        play_rounds(self, 2, 0);
    }
    for (unsigned second = 1; second < self->planned->plays_on_for; second += 4) {
        builder_wait(build, 4000);
        gameplay_roll_call(build);
    }
}

static void build_backpressure(builder *build, unsigned variant) {
    scene self = {.build = build, .planned = &PLANS[variant]};
    arrive(&self);
    for (unsigned stall = 1; stall < self.planned->stalls; stall++) {
        fall_behind(&self);
        catch_up(&self);
    }
    fall_behind(&self);
    if (self.planned->ends == LEAVES_BEHIND) {
        for (size_t i = 0; i < self.slow.count; i++) {
            builder_leave(build, self.slow.items[i], i == 0);
            gameplay_send_transform(build, builder_open(build, MOVE_JOIN, TOWN));
        }
        builder_wait(build, self.planned->plays_on_for * OWED_AGAIN_MILLISECONDS);
    } else {
        if (self.planned->ends == CATCHES_UP_AFTER_HANDOVERS) {
            replace_the_earliest(&self);
        }
        (self.planned->ends == CATCHES_UP_IN_SILENCE ? catch_up_after_changes : catch_up)(&self);
        play_on(&self);
        builder_leave(build, self.host, false);
        /* The relay may have closed them, and then their slots must be free. */
        gameplay_roll_call(build);
        for (size_t i = 0; i < self.slow.count; i++) {
            builder_leave(build, self.slow.items[i], false);
        }
    }
    gameplay_roll_call(build);
    builder_check_capacity(build);
    free(self.slow.items);
    text_free(&self.snapshot);
}

static void describe_backpressure(unsigned variant, variant_header *header) {
    text_add_string(&header->name, PLANS[variant].name);
    text_add_string(&header->title, PLANS[variant].title);
    header->rules = "FRM-7 TRN-1 WLD-1 CMB-1";
    header->is_extra = PLANS[variant].is_extra;
}

const session_kind BACKPRESSURE_KIND = {"backpressure", COUNT_OF(PLANS), describe_backpressure,
                                        build_backpressure};
