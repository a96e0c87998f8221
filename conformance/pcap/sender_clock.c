#include "pcap/sender_clock.h"

/* Allows for the delays that vary on a segment's way. */
#define SLOWEST_PACE 0.5

static coproto_time lead_of(const sender_clock *self, const segment *piece) {
    int32_t ticks_before = sequence_distance(self->first_tick, self->last_tick) - 1;
    int32_t ticks = sequence_distance(self->last_tick, piece->tick);
    if (ticks_before <= 0 || ticks < 0) {
        return 0;
    }
    double longest_tick = (double)(self->last_time - self->first_time) / ticks_before / SLOWEST_PACE;
    double lead = (double)(piece->time - self->last_time) - (ticks + 1.0) * longest_tick;
    return lead > 0 ? (coproto_time)lead : 0;
}

coproto_time sender_clock_take(sender_clock *self, const segment *piece) {
    if (piece->tick == 0) {
        return 0;
    }
    coproto_time lead = lead_of(self, piece);
    if (self->first_tick == 0) {
        self->first_tick = piece->tick;
        self->first_time = piece->time;
    }
    self->last_tick = piece->tick;
    self->last_time = piece->time;
    return lead;
}
