/* Puts events into the order of their times. A gap is known only seconds after it began, and has to reach
 * the judge before whatever the missing bytes caused. */
#ifndef CAPTURE_TIMELINE_H
#define CAPTURE_TIMELINE_H

#include "capture/capture.h"

typedef struct {
    event happened;
    uint64_t serial;
} timeline_entry;

typedef struct {
    capture_listener *listener;
    void *user;
    LIST(timeline_entry) heap;
    size_t bytes;
    uint64_t added;
    coproto_time released;
} timeline;

/* Copies the bytes. */
void timeline_add(timeline *self, event happened);
/* Gives the listener the events before `moment`, and later ones if too many are held. */
void timeline_release(timeline *self, coproto_time moment);

#endif
