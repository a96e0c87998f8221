/* Real time, for the links that have a real relay. */
#ifndef LINK_CLOCK_H
#define LINK_CLOCK_H

#include <coproto/limits.h>
#include <time.h>

/* The longest that anything blocks before it looks for an interrupt. */
#define WAIT_SLICE (50 * COPROTO_MILLISECOND)

static inline coproto_time clock_read(clockid_t which) {
    struct timespec now;
    clock_gettime(which, &now);
    return now.tv_sec * COPROTO_SECOND + now.tv_nsec;
}

static inline coproto_time clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(coproto_time time) {
    return (struct timespec){.tv_sec = time / COPROTO_SECOND, .tv_nsec = time % COPROTO_SECOND};
}

/* A signal may cut it short. */
static inline void clock_pause(coproto_time duration) {
    struct timespec span = clock_timespec(duration);
    nanosleep(&span, NULL);
}

#endif
