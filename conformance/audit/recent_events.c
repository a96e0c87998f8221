#include "audit/recent_events.h"

#include <stdlib.h>

/* A missing packet is found some 4 s after its cause, and half of this holds that much of 16 players. */
enum { MOST_RECENT_BYTES = 24 << 20 };

void recent_events_add(recent_events *self, const event *happened) {
    while (self->size > MOST_RECENT_BYTES) {
        size_t older = (self->kept.events.count + 1) / 2;
        self->size -= transcript_forget(&self->kept, older) + older * sizeof(event);
    }
    transcript_add(&self->kept, happened);
    self->size += happened->length + sizeof(event);
}

wire_steps recent_events_before(const recent_events *self, const finding *found) {
    /* It borrows the events' bytes. Its first event is the moment from which times count. */
    transcript relevant = {0};
    LIST_ADD(relevant.events, (event){.kind = EVENT_SETTLED});
    for (size_t i = 0; i < self->kept.events.count; i++) {
        const event *happened = &self->kept.events.items[i];
        /* In a full session, the copies to others would crowd out all else. */
        if (happened->kind != EVENT_RECEIVE || happened->connection == found->connection) {
            LIST_ADD(relevant.events, *happened);
        }
    }
    wire_steps steps = wire_steps_of(&relevant, found);
    free(relevant.events.items);
    return steps;
}
