#include "generator/builder.h"

#include <stdlib.h>

enum {
    MOST_AT_ONCE = 12 /* SES-1 excuses a relay from 16 pending on */,
    LARGEST_HOUSE = 70,
    USUAL_HOUSE = 8
};

int builder_between(builder *self, int low, int high) {
    return low + (int)random_below(&self->source, (size_t)(high - low) + 1);
}

void builder_shuffle(builder *self, unsigned *items, size_t count) {
    for (; count > 1; count--) {
        size_t other = random_below(&self->source, count);
        unsigned last = items[count - 1];
        items[count - 1] = items[other];
        items[other] = last;
    }
}

player_list builder_present(builder *self) {
    player_list present = {0};
    for (unsigned who = 0; who < self->players.count; who++) {
        if (builder_player(self, who)->present) {
            LIST_ADD(present, who);
        }
    }
    return present;
}

static unsigned count_present(builder *self) {
    player_list present = builder_present(self);
    free(present.items);
    return (unsigned)present.count;
}

static unsigned new_number(builder *self, player added) {
    LIST_ADD(self->players, added);
    return (unsigned)self->players.count - 1;
}

void builder_add(builder *self, move_kind kind, unsigned who, unsigned count) {
    session_add(&self->made, (move){.kind = kind, .client = who, .count = count});
}

void builder_wait(builder *self, unsigned milliseconds) {
    builder_add(self, MOVE_WAIT, 0, milliseconds);
}

void builder_await_owed(builder *self) {
    builder_add(self, MOVE_AWAIT_OWED, 0, 0);
}

unsigned builder_block(builder *self, move_kind kind) {
    unsigned block = new_number(self, (player){0});
    builder_add(self, kind, block, 0);
    return block;
}

unsigned builder_loop(builder *self, unsigned rounds, unsigned beat_microseconds) {
    unsigned block = new_number(self, (player){0});
    session_add(&self->made,
                (move){.kind = MOVE_LOOP, .client = block, .count = rounds, .beat = beat_microseconds});
    self->loop_rounds = rounds;
    return block;
}

void builder_end(builder *self, unsigned block) {
    builder_add(self, MOVE_END, block, 0);
    for (unsigned who = 0; who < self->players.count; who++) {
        player *each = builder_player(self, who);
        each->at.x += each->dx * self->loop_rounds;
        each->at.y += each->dy * self->loop_rounds;
        each->dx = each->dy = 0;
        each->sequence += each->hits_this_round > 0 ? MOST_HITS_A_ROUND * self->loop_rounds : 0;
        each->hits_this_round = 0;
    }
    self->loop_rounds = 0;
}

unsigned builder_open(builder *self, move_kind kind, place at) {
    unsigned who = new_number(
        self, (player){.present = kind == MOVE_JOIN, .is_visitor = self->loop_rounds > 0, .at = at});
    builder_add(self, kind, who, 0);
    return who;
}

unsigned builder_join_small(builder *self, place at) {
    unsigned who = builder_open(self, MOVE_JOIN, at);
    self->made.moves.items[self->made.moves.count - 1].small_buffer = true;
    return who;
}

void builder_hello(builder *self, unsigned who) {
    session_add(&self->made, (move){.kind = MOVE_SEND, .client = who, .text = generation_hello()});
    builder_player(self, who)->present = true;
}

void builder_leave(builder *self, unsigned who, bool resets) {
    builder_add(self, resets ? MOVE_RESET : MOVE_CLOSE, who, 0);
    builder_player(self, who)->present = false;
}

void builder_dismiss(builder *self, unsigned first) {
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (unsigned who = first; who < block; who++) {
        if (builder_player(self, who)->present) {
            builder_leave(self, who, false);
        }
    }
    builder_end(self, block);
}

/* Where there may be no room, `join` is slower, but skips the session with that reason. */
unsigned builder_join_many(builder *self, unsigned count) {
    bool has_room = count_present(self) + count <= self->limits->max_players;
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (unsigned i = 0; i < count; i++) {
        unsigned who = builder_open(self, has_room ? MOVE_DIAL : MOVE_JOIN, (place){0});
        if (has_room) {
            builder_hello(self, who);
        }
        if (i % MOST_AT_ONCE == MOST_AT_ONCE - 1) {
            builder_await_owed(self);
        }
    }
    builder_end(self, block);
    return block + 1;
}

unsigned builder_house_size(const builder *self) {
    uint32_t capacity = self->limits->max_players;
    return capacity == 0 ? USUAL_HOUSE : capacity < LARGEST_HOUSE ? capacity : LARGEST_HOUSE;
}

void builder_check_capacity(builder *self) {
    unsigned present = count_present(self);
    if (builder_house_size(self) == self->limits->max_players && present <= self->limits->max_players) {
        builder_join_many(self, self->limits->max_players - present);
        unsigned one_more = builder_open(self, MOVE_OPEN, (place){0});
        builder_hello(self, one_more);
        builder_leave(self, one_more, false);
    }
}
