#include "generator/capacity.h"

#include "generator/arrivals.h"
#include "generator/departures.h"
#include "generator/sending.h"

enum { LARGEST_CROWD = 64 };

static bool may_be_waiting(const participant *candidate) {
    return candidate->open && !candidate->joined;
}

static void repeat_hello(generation *self) {
    sending_add_packet(self, participant_pick(self, may_be_waiting), COPROTO_HELLO);
}

void capacity_contest(generation *self) {
    unsigned capacity = self->limits->max_players;
    unsigned short_by = arrivals_most_active(self) + (unsigned)random_below(&self->source, 3);
    if (capacity == 0 || capacity > LARGEST_CROWD) {
        unsigned size = 6 + (unsigned)random_below(&self->source, 5);
        int crowd = arrivals_open(self, (move){.kind = MOVE_OPEN, .count = size}, size);
        if (crowd >= 0) {
            session_add(self->made,
                        (move){.kind = MOVE_SEND, .client = (unsigned)crowd, .text = generation_hello()});
            participant_note_active(self, crowd);
        }
    } else if (short_by < capacity) {
        arrivals_open(self, (move){.kind = MOVE_JOIN, .count = short_by, .fills = true}, capacity - short_by);
    }
    static void (*const STEPS[])(generation *) = {arrivals_add_one,  arrivals_add_one,   arrivals_add_one,
                                                  departures_of_one, departures_of_host, repeat_hello};
    for (size_t count = 2 + random_below(&self->source, 8); count > 0; count--) {
        RANDOM_OF(&self->source, STEPS)(self);
    }
}
