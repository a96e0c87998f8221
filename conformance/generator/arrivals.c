#include "generator/arrivals.h"

#include "generator/sending.h"

enum {
    MOST_PENDING = 15,   /* SES-1 excuses a relay from 16 on */
    ASSUMED_CAPACITY = 4 /* of a relay whose own is not known */
};

typedef struct {
    unsigned may_be_active, may_be_pending;
} connection_count;

static connection_count count_connections(const generation *self) {
    connection_count counted = {0};
    for (unsigned i = 0; i < self->participant_count; i++) {
        const participant *each = &self->participants[i];
        counted.may_be_active += each->open && (each->active || each->lines > 0) ? each->size : 0;
        counted.may_be_pending += each->open && !each->joined ? each->size : 0;
    }
    return counted;
}

unsigned arrivals_most_active(const generation *self) {
    return count_connections(self).may_be_active;
}

static bool surely_has_room(const generation *self) {
    uint32_t capacity = self->limits->max_players;
    return arrivals_most_active(self) < (capacity != 0 ? capacity : ASSUMED_CAPACITY);
}

int arrivals_open(generation *self, move opening, unsigned size) {
    bool joins = opening.kind == MOVE_JOIN;
    bool stays = opening.kind <= MOVE_DIAL;
    if (self->participant_count == MOST_PARTICIPANTS || size > self->connections_left ||
        count_connections(self).may_be_pending + (stays && !joins ? size : 1) > MOST_PENDING) {
        return -1;
    }
    int who = (int)self->participant_count++;
    self->connections_left -= size;
    self->participants[who] = (participant){.open = stays,
                                            .joined = joins,
                                            .is_group = opening.fills || opening.count > 0,
                                            .size = size,
                                            .lines = joins};
    if (joins) {
        participant_note_active(self, who);
    }
    if (stays && size <= self->shared_address_left) {
        self->shared_address_left -= size;
        opening.address = 1;
    }
    opening.client = (unsigned)who;
    session_add(self->made, opening);
    return who;
}

int arrivals_join(generation *self) {
    return surely_has_room(self) ? arrivals_open(self, (move){.kind = MOVE_JOIN}, 1) : -1;
}

void arrivals_add_one(generation *self) {
    size_t way = random_below(&self->source, 12);
    if (way < (self->odds.cut != 0 ? 3 : 7) && arrivals_join(self) >= 0) {
        return;
    }
    int who = arrivals_open(self, (move){.kind = way == 7 ? MOVE_DIAL : MOVE_OPEN}, 1);
    if (who >= 0 && way == 7) {
        /* Its id is not known before its welcome. */
        session_add(self->made,
                    (move){.kind = MOVE_SEND, .client = (unsigned)who, .text = generation_hello()});
        self->participants[who].lines++;
        self->participants[who].may_be_closed = true;
        participant_note_active(self, who);
    } else if (way < 10) {
        sending_add_packet(self, who, way < 7 ? COPROTO_HELLO : COPROTO_TRANSFORM);
    }
}

void arrivals_activate_pending(generation *self) {
    int who = participant_pick(self, participant_is_pending);
    sending_add_packet(self, who, generation_chance(self, 2) ? COPROTO_HELLO : COPROTO_TRANSFORM);
}

void arrivals_add_visitors(generation *self, unsigned count) {
    bool joins = generation_chance(self, 2) && surely_has_room(self);
    arrivals_open(self, (move){.kind = joins ? MOVE_CHURN : MOVE_PROBE, .count = count}, count);
}

void arrivals_add_some_visitors(generation *self) {
    static const unsigned COUNTS[] = {1, 3, 8, 20};
    arrivals_add_visitors(self, RANDOM_OF(&self->source, COUNTS));
}
