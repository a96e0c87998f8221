/* A clock that steps forward looks like a pause. This holds back the events after a long one until they show
 * which it was, and marks the first event after any jump. */
#ifndef CAPTURE_PAUSES_H
#define CAPTURE_PAUSES_H

#include "transcript/capture_info.h"

/* Set the first three members, and zero the rest. */
typedef struct {
    capture_info *info;
    event_listener *listener;
    void *user;

    coproto_time last_time, second_began;
    unsigned writes, writes_before; /* of all clients, in this second and the last */
    double server_time;             /* from a recent packet of the relay's, or 0 */
    coproto_time server_time_at, next_sample;
    transcript held;
} pause_filter;

/* An event_listener, which takes the filter. */
void pause_filter_take(void *filter, const event *happened);
void pause_filter_finish(pause_filter *self);

#endif
