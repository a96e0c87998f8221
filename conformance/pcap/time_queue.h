/* Holds items back, and gives them out in the order of their times; those of one time as they came. */
#ifndef PCAP_TIME_QUEUE_H
#define PCAP_TIME_QUEUE_H

#include "support/memory.h"

#include <coproto/limits.h>

typedef struct {
    coproto_time time;
    uint64_t serial;
    void *item;
    size_t size;
} queued_item;

/* Zeroed, it is empty. */
typedef struct {
    LIST(queued_item) in_order; /* most items come so, and cost no sorting */
    size_t first;
    LIST(queued_item) heap; /* the others */
    size_t bytes;
    uint64_t added;
} time_queue;

/* Returns room for the item, which is not zeroed. */
void *time_queue_add(time_queue *self, coproto_time time, size_t size);
/* The first item, for the caller to free, if it is before `moment` or too much is held; else NULL. */
void *time_queue_take(time_queue *self, coproto_time moment);
/* It must be empty. */
void time_queue_free(time_queue *self);

#endif
