#include "audit/recent_events.h"

#include <stdlib.h>

/* A missing packet is found some 4 s after its cause, and a batch holds that much of 16 players. */
enum { BATCH_BYTES = 12 << 20, EVENTS_SEARCHED = 2000 };

void recent_events_add(recent_events *self, const event *happened) {
    if (self->newer.bytes.length + self->newer.events.count * sizeof(event) > BATCH_BYTES) {
        event_batch emptied = self->older;
        emptied.events.count = 0;
        text_clear(&emptied.bytes);
        self->older = self->newer;
        self->newer = emptied;
    }
    event kept = *happened;
    kept.bytes = NULL;
    LIST_ADD(self->newer.events, kept);
    text_add(&self->newer.bytes, happened->bytes, happened->length);
}

/* Fills `chosen` backwards from `first`, with events that borrow their bytes. Returns the new `first`. */
static size_t choose_latest(const event_batch *batch, const finding *found, event *chosen, size_t first) {
    const char *bytes = text_string(&batch->bytes) + batch->bytes.length;
    for (size_t i = batch->events.count; first > 1 && i-- > 0;) {
        const event *happened = &batch->events.items[i];
        bytes -= happened->length;
        /* In a full session, the copies to others would crowd out all else. */
        if (happened->time <= found->time &&
            (happened->kind != EVENT_RECEIVE || happened->connection == found->connection)) {
            chosen[--first] = *happened;
            chosen[first].bytes = bytes;
        }
    }
    return first;
}

wire_steps recent_events_before(const recent_events *self, const finding *found) {
    event *chosen = memory_new(EVENTS_SEARCHED * sizeof *chosen);
    size_t first = choose_latest(&self->newer, found, chosen, EVENTS_SEARCHED);
    first = choose_latest(&self->older, found, chosen, first);
    /* The moment from which times count. */
    chosen[--first] = (event){.kind = EVENT_SETTLED};
    transcript relevant = {.events = {.items = chosen + first, .count = EVENTS_SEARCHED - first}};
    wire_steps steps = wire_steps_of(&relevant, found);
    free(chosen);
    return steps;
}

static void free_batch(event_batch *batch) {
    free(batch->events.items);
    text_free(&batch->bytes);
}

void recent_events_free(recent_events *self) {
    free_batch(&self->older);
    free_batch(&self->newer);
}
