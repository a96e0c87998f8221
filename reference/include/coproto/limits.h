/* Time, and what a relay may have settings for: its limits and its transport. */
#ifndef COPROTO_LIMITS_H
#define COPROTO_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

/* Nanoseconds: a duration, or a moment on the caller's monotonic clock. */
typedef int64_t coproto_time;

#define COPROTO_MILLISECOND INT64_C(1000000)
#define COPROTO_SECOND INT64_C(1000000000)
/* Later than any moment, with room left to add durations to it. */
#define COPROTO_NEVER (INT64_MAX / 2)

/* Bytes before the LF. */
#define COPROTO_MAX_LINE 65536
#define COPROTO_INTEREST_RADIUS 8192

typedef enum {
    COPROTO_STREAM,  /* lines over TCP */
    COPROTO_MESSAGES /* over GameNetworkingSockets; see message.h */
} coproto_transport;

typedef struct {
    coproto_time handshake_timeout;
    coproto_time idle_timeout;
    coproto_time attempt_window;
    uint32_t attempts_per_window; /* for each source address */
    uint32_t packet_rate;         /* a second, for each client */
    uint32_t max_players;         /* 0: not known; the protocol sets no capacity */
    bool legacy_activation;
    uint32_t interest_radius; /* 0 stands for the standard one; read it with coproto_interest_radius */
    coproto_transport transport;
} coproto_limits;

/* The limits of the protocol documents. */
static inline coproto_limits coproto_limits_standard(void) {
    coproto_limits limits = {
        10 * COPROTO_SECOND,     60 * COPROTO_SECOND, 10 * COPROTO_SECOND, 8, 120, 0, true,
        COPROTO_INTEREST_RADIUS, COPROTO_STREAM};
    return limits;
}

static inline double coproto_interest_radius(const coproto_limits *limits) {
    return limits->interest_radius != 0 ? limits->interest_radius : COPROTO_INTEREST_RADIUS;
}

#endif
