/* When work has to end, though nobody has interrupted it. Zeroed, never. */
#ifndef LINK_CUTOFF_H
#define LINK_CUTOFF_H

#include "support/clock.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    coproto_time at;            /* on the real clock; 0 for never */
    const atomic_bool *or_when; /* another thread may set it; may be NULL */
} work_cutoff;

static inline bool cutoff_has_come(work_cutoff cutoff) {
    return (cutoff.at != 0 && clock_now() >= cutoff.at) || (cutoff.or_when != NULL && *cutoff.or_when);
}

#endif
