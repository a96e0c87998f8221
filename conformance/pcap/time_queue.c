#include "pcap/time_queue.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 24 << 20 };

static bool is_before(const queued_item *a, const queued_item *b) {
    return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

static void add_to_heap(time_queue *self, queued_item added) {
    LIST_ADD(self->heap, added);
    size_t at = self->heap.count - 1;
    for (; at > 0 && is_before(&added, &self->heap.items[(at - 1) / 2]); at = (at - 1) / 2) {
        self->heap.items[at] = self->heap.items[(at - 1) / 2];
    }
    self->heap.items[at] = added;
}

void *time_queue_add(time_queue *self, coproto_time time, size_t size) {
    queued_item added = {time, self->added++, malloc(size), size};
    memory_require(added.item != NULL);
    self->bytes += size;
    if (self->in_order.count > 0 && time < self->in_order.items[self->in_order.count - 1].time) {
        add_to_heap(self, added);
    } else {
        LIST_ADD(self->in_order, added);
    }
    return added.item;
}

static void drop_top_of_heap(time_queue *self) {
    queued_item *items = self->heap.items;
    queued_item last = items[--self->heap.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < self->heap.count; at = child) {
        child += child + 1 < self->heap.count && is_before(&items[child + 1], &items[child]);
        if (!is_before(&items[child], &last)) {
            break;
        }
        items[at] = items[child];
    }
    items[at] = last;
}

static void drop_first_in_order(time_queue *self) {
    if (2 * ++self->first >= self->in_order.count) {
        self->in_order.count -= self->first;
        memmove(self->in_order.items, self->in_order.items + self->first,
                self->in_order.count * sizeof(queued_item));
        self->first = 0;
    }
}

/* All that is in the heap comes before the last item in order, so the queue is empty once those are gone. */
void *time_queue_take(time_queue *self, coproto_time moment) {
    if (self->in_order.count == 0) {
        return NULL;
    }
    bool is_from_heap =
        self->heap.count > 0 && is_before(self->heap.items, &self->in_order.items[self->first]);
    queued_item taken = is_from_heap ? self->heap.items[0] : self->in_order.items[self->first];
    if (taken.time >= moment && self->bytes <= MOST_BYTES) {
        return NULL;
    }
    (is_from_heap ? drop_top_of_heap : drop_first_in_order)(self);
    self->bytes -= taken.size;
    return taken.item;
}

void time_queue_free(time_queue *self) {
    free(self->in_order.items);
    free(self->heap.items);
}
