/* How long to wait for the relay under test. The lanes of a run share one; any thread may call these. */
#ifndef RUN_TIMING_H
#define RUN_TIMING_H

#include <coproto/limits.h>
#include <stddef.h>
#include <uv.h>

typedef struct {
    uv_mutex_t lock;
    double patience;
    coproto_time delay; /* of forwarding, with an allowance for waking the relay; 0 until measured */
    coproto_time settle, settle_floor, settle_ceiling;
} relay_timing;

void timing_init(relay_timing *timing, double patience);
void timing_free(relay_timing *timing);

/* Sets the settle time from forwarding delays. Sorts them. */
void timing_calibrate(relay_timing *timing, coproto_time *delays, size_t count);
coproto_time timing_delay(relay_timing *timing);
coproto_time timing_settle(relay_timing *timing);
/* A finding vanished with a longer settle time. */
void timing_lengthen_settle(relay_timing *timing);
/* A case has ended. Takes back a little of that, so that a busy moment does not slow the whole run. */
void timing_ease_settle(relay_timing *timing);

/* A time, multiplied by --patience. */
coproto_time timing_stretch(const relay_timing *timing, coproto_time time);
/* The delivery deadline. */
coproto_time timing_deadline(const relay_timing *timing);
/* The same, grown with the machine's load. */
coproto_time timing_deadline_under_load(const relay_timing *timing);
/* Enough for a relay that is not held up. What is missing after it still has to be confirmed. */
coproto_time timing_short_deadline(relay_timing *timing);

#endif
