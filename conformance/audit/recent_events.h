/* The latest events of a capture, from which the steps before a finding are drawn. */
#ifndef AUDIT_RECENT_EVENTS_H
#define AUDIT_RECENT_EVENTS_H

#include "results/wire_steps.h"
#include "support/text.h"

typedef struct {
    LIST(event) events; /* without their bytes */
    text bytes;         /* those of each event in turn */
} event_batch;

/* Zeroed, it is empty. When the newer batch is full, the older one's memory is used again. */
typedef struct {
    event_batch older, newer;
} recent_events;

void recent_events_add(recent_events *self, const event *happened);
/* Timed from the start of the capture, and without what the relay sent to other connections. */
wire_steps recent_events_before(const recent_events *self, const finding *found);
void recent_events_free(recent_events *self);

#endif
