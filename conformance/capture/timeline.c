#include "capture/timeline.h"

#include <stdlib.h>

enum { MOST_BYTES = 24 << 20, ENTRY_BYTES = 2 * sizeof(timeline_entry) };

static bool is_before(const timeline_entry *a, const timeline_entry *b) {
    return a->happened.time != b->happened.time ? a->happened.time < b->happened.time : a->serial < b->serial;
}

void timeline_add(timeline *self, event happened) {
    happened.time = happened.time > self->released ? happened.time : self->released;
    happened.bytes = memory_copy(happened.bytes, happened.length);
    self->bytes += happened.length + ENTRY_BYTES;
    timeline_entry added = {happened, self->added++};
    LIST_ADD(self->heap, added);
    size_t at = self->heap.count - 1;
    for (; at > 0 && is_before(&added, &self->heap.items[(at - 1) / 2]); at = (at - 1) / 2) {
        self->heap.items[at] = self->heap.items[(at - 1) / 2];
    }
    self->heap.items[at] = added;
}

static event take_first(timeline *self) {
    timeline_entry *items = self->heap.items;
    event first = items[0].happened;
    timeline_entry last = items[--self->heap.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < self->heap.count; at = child) {
        child += child + 1 < self->heap.count && is_before(&items[child + 1], &items[child]);
        if (!is_before(&items[child], &last)) {
            break;
        }
        items[at] = items[child];
    }
    items[at] = last;
    return first;
}

void timeline_release(timeline *self, coproto_time moment) {
    while (self->heap.count > 0 && (self->heap.items[0].happened.time < moment || self->bytes > MOST_BYTES)) {
        event first = take_first(self);
        self->bytes -= first.length + ENTRY_BYTES;
        self->released = first.time;
        self->listener(self->user, &first);
        free((char *)first.bytes);
    }
}
