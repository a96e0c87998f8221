#include "run/case_queue.h"

#include <stdlib.h>
#include <string.h>

void case_queue_init(case_queue *queue, const scenario_list *scenarios) {
    *queue =
        (case_queue){.scenarios = scenarios, .taken = memory_new(scenarios->count * sizeof *queue->taken)};
    pthread_mutex_init(&queue->lock, NULL);
}

void case_queue_free(case_queue *queue) {
    free(queue->taken);
    pthread_mutex_destroy(&queue->lock);
}

static bool is_left(const case_queue *queue, size_t index, bool slow) {
    return !queue->taken[index] && case_is_slow(&queue->scenarios->items[index]) == slow;
}

/* Roughly, so that the many short cases keep their order. */
static coproto_time length_of(const scenario *played) {
    enum { FEW_STEPS = 16 };
    return played->waiting + (coproto_time)(played->steps / FEW_STEPS) * COPROTO_MILLISECOND;
}

size_t case_queue_take(case_queue *queue, bool slow) {
    const scenario *all = queue->scenarios->items;
    size_t chosen = NO_CASE;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->scenarios->count; i++) {
        /* The longest first, so that they end along with the rest. */
        if (is_left(queue, i, slow) && (chosen == NO_CASE || length_of(&all[i]) > length_of(&all[chosen]))) {
            chosen = i;
        }
    }
    if (chosen != NO_CASE) {
        queue->taken[chosen] = true;
    }
    pthread_mutex_unlock(&queue->lock);
    return chosen;
}

size_t case_queue_take_picked(case_queue *queue, case_filter *picks, const void *detail) {
    size_t chosen = NO_CASE;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->scenarios->count && chosen == NO_CASE; i++) {
        if (!queue->taken[i] && (picks == NULL || picks(&queue->scenarios->items[i], detail))) {
            queue->taken[i] = true;
            chosen = i;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return chosen;
}

static bool is_named(const scenario *candidate, const void *name) {
    return candidate->built_in && strcmp(candidate->name, name) == 0;
}

size_t case_queue_take_named(case_queue *queue, const char *name) {
    return case_queue_take_picked(queue, is_named, name);
}

size_t case_queue_count_left(case_queue *queue, bool slow) {
    size_t count = 0;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->scenarios->count; i++) {
        count += is_left(queue, i, slow);
    }
    pthread_mutex_unlock(&queue->lock);
    return count;
}
