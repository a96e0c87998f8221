/* The packet rate of a client, and the connection attempts of each address, in fixed windows. */
#ifndef COPROTO_RELAY_METERS_H
#define COPROTO_RELAY_METERS_H

#include "coproto/relay.h"

/* Zeroed, it has seen no packet. */
typedef struct {
    int64_t second;
    uint64_t count;
    int64_t last_bad_second;
    unsigned bad_seconds; /* in a row, up to last_bad_second */
} coproto_rate_meter;

typedef enum { COPROTO_RATE_KEPT, COPROTO_RATE_EXCEEDED, COPROTO_RATE_FLOODED } coproto_rate;

/* Counts a line that came `age` after its connection was opened. */
coproto_rate coproto_rate_count(coproto_rate_meter *meter, uint32_t rate, coproto_time age);

enum { COPROTO_ATTEMPT_WINDOWS = 1024 };

typedef struct {
    coproto_address address;
    coproto_time ends;
    uint64_t count;
} coproto_attempt_window;

/* A ring in the order of opening. When it is full the oldest window is forgotten, so that no crowd of
 * addresses can lock another out. Zeroed, it is empty. */
typedef struct {
    coproto_attempt_window windows[COPROTO_ATTEMPT_WINDOWS];
    size_t opened;
} coproto_attempt_meter;

/* Counts an attempt, and returns whether it is within the limit. */
bool coproto_attempt_count(coproto_attempt_meter *meter, const coproto_limits *limits, coproto_address from,
                           coproto_time now);

#endif
