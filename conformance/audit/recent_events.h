/* The latest events of a capture, from which the steps before a finding are drawn. */
#ifndef AUDIT_RECENT_EVENTS_H
#define AUDIT_RECENT_EVENTS_H

#include "results/wire_steps.h"

/* Zeroed, it is empty. Release it with transcript_free(&self.kept). */
typedef struct {
    transcript kept;
    size_t size;
} recent_events;

void recent_events_add(recent_events *self, const event *happened);
/* Timed from the start of the capture, and without what the relay sent to other connections. */
wire_steps recent_events_before(const recent_events *self, const finding *found);

#endif
