#include "run/timing.h"

#include "judge/judge.h"
#include "system/program.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SETTLE COPROTO_MILLISECOND
#define FIRST_SETTLE (5 * COPROTO_MILLISECOND)
#define SHORT_DEADLINE (100 * COPROTO_MILLISECOND)

enum { MOST_OVERLOAD = 5, EASING_CASES = 128 };

coproto_time timing_stretch(const relay_timing *timing, coproto_time time) {
    return (coproto_time)((double)time * timing->patience);
}

void timing_init(relay_timing *timing, double patience) {
    *timing = (relay_timing){.patience = patience};
    timing->settle = timing->settle_floor = timing->settle_ceiling = timing_stretch(timing, FIRST_SETTLE);
    memory_require(uv_mutex_init(&timing->lock) == 0);
}

void timing_free(relay_timing *timing) {
    uv_mutex_destroy(&timing->lock);
}

static int compare_times(const void *a, const void *b) {
    coproto_time left = *(const coproto_time *)a;
    coproto_time right = *(const coproto_time *)b;
    return (left > right) - (left < right);
}

void timing_calibrate(relay_timing *timing, coproto_time *delays, size_t count) {
    if (count == 0) {
        return;
    }
    qsort(delays, count, sizeof *delays, compare_times);
    /* The longest is as likely to be this machine's doing as the relay's. */
    coproto_time usual = delays[count > 4 ? count - 2 : count - 1];
    uv_mutex_lock(&timing->lock);
    timing->delay = usual + LEAST_SETTLE;
    timing->settle = timing->settle_floor = timing_stretch(timing, usual * 3 / 2 + LEAST_SETTLE);
    timing->settle_ceiling = 2 * timing->settle + timing_stretch(timing, 2 * FIRST_SETTLE);
    uv_mutex_unlock(&timing->lock);
}

coproto_time timing_delay(relay_timing *timing) {
    uv_mutex_lock(&timing->lock);
    coproto_time delay = timing->delay;
    uv_mutex_unlock(&timing->lock);
    return delay;
}

coproto_time timing_settle(relay_timing *timing) {
    uv_mutex_lock(&timing->lock);
    coproto_time settle = timing->settle;
    uv_mutex_unlock(&timing->lock);
    return settle;
}

void timing_lengthen_settle(relay_timing *timing) {
    uv_mutex_lock(&timing->lock);
    coproto_time longer = timing->settle * 5 / 4;
    timing->settle = longer < timing->settle_ceiling ? longer : timing->settle_ceiling;
    uv_mutex_unlock(&timing->lock);
}

void timing_ease_settle(relay_timing *timing) {
    uv_mutex_lock(&timing->lock);
    timing->settle -= (timing->settle - timing->settle_floor) / EASING_CASES;
    uv_mutex_unlock(&timing->lock);
}

coproto_time timing_deadline(const relay_timing *timing) {
    return timing_stretch(timing, JUDGE_DEADLINE);
}

/* On a machine with several times more work than cores, a legal relay can miss any fixed deadline. */
coproto_time timing_deadline_under_load(const relay_timing *timing) {
    double loads[3];
    uv_loadavg(loads);
    double overload = fmin(fmax(loads[0] / (2 * (double)processor_count()), 1), MOST_OVERLOAD);
    return (coproto_time)((double)timing_deadline(timing) * overload);
}

coproto_time timing_short_deadline(relay_timing *timing) {
    coproto_time full = timing_deadline(timing);
    coproto_time shortened = timing_stretch(timing, SHORT_DEADLINE) + 3 * timing_settle(timing);
    return shortened < full ? shortened : full;
}
