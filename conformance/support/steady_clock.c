#include "support/steady_clock.h"

/* Packets are stored out of order by less than this. */
#define TOLERANCE COPROTO_SECOND

static bool can_follow(const steady_clock *clock, coproto_time time) {
    return time >= clock->now - TOLERANCE && time <= CAPTURE_MAX_SECONDS * COPROTO_SECOND;
}

bool steady_clock_doubts(const steady_clock *clock, coproto_time stamp) {
    coproto_time step = stamp + clock->offset - clock->now;
    return step > TOLERANCE || step < -TOLERANCE;
}

coproto_time steady_clock_take(steady_clock *clock, coproto_time stamp, coproto_time next, uint64_t place) {
    coproto_time own = stamp + clock->offset;
    coproto_time following = next + clock->offset;
    bool next_goes_on = can_follow(clock, following);
    if (can_follow(clock, own) && !(next_goes_on && following < own - TOLERANCE)) {
        clock->now = own > clock->now ? own : clock->now;
        return clock->now;
    }
    if (clock->wrong_stamps++ == 0) {
        clock->first_wrong_place = place;
    }
    if (!next_goes_on) {
        clock->offset += clock->now - own;
    } else if (clock->now == 0 && following > 0) {
        /* The first has only the next one to go by. */
        clock->now = following;
    }
    /* Between two neighbours that are close, the true time is known well enough. */
    if (!next_goes_on || following > clock->now + TOLERANCE) {
        clock->has_jumped = true;
        clock->jumped_at = clock->now;
    }
    return clock->now;
}
