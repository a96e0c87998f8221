/* Makes times that never fall out of a capture's timestamps, some of which may be wrong. */
#ifndef SUPPORT_STEADY_CLOCK_H
#define SUPPORT_STEADY_CLOCK_H

#include <coproto/limits.h>

/* No capture lasts so long. A later timestamp is a step of the clock, as when a machine learns the date. */
enum { CAPTURE_MAX_SECONDS = 100000000 };

/* Zeroed, it stands at 0. */
typedef struct {
    coproto_time now, offset;
    bool has_jumped; /* by an unknown time, at `jumped_at`; its reader clears this */
    coproto_time jumped_at;
    uint64_t wrong_stamps, first_wrong_place;
} steady_clock;

/* Whether only the next timestamp can tell if this one is right. */
bool steady_clock_doubts(const steady_clock *clock, coproto_time stamp);
/* The time to use for a timestamp. `next` is the one after it, or itself if that is not needed or known. */
coproto_time steady_clock_take(steady_clock *clock, coproto_time stamp, coproto_time next, uint64_t place);

#endif
