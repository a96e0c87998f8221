/* Real time. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

#include <coproto/limits.h>
#include <uv.h>

/* The longest that anything blocks before it looks for an interrupt. */
#define WAIT_SLICE (50 * COPROTO_MILLISECOND)

static inline coproto_time clock_now(void) {
    return (coproto_time)uv_hrtime();
}

static inline double clock_unix_time(void) {
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return (double)now.tv_sec + now.tv_usec / 1e6;
}

static inline void clock_pause(coproto_time duration) {
    uv_sleep((unsigned)(duration / COPROTO_MILLISECOND));
}

#endif
