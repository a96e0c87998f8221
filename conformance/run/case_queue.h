/* The cases of a run that are still to be played. Any thread may call these. */
#ifndef RUN_CASE_QUEUE_H
#define RUN_CASE_QUEUE_H

#include "script/script.h"

#include <pthread.h>

#define NO_CASE SIZE_MAX

typedef struct {
    pthread_mutex_t lock;
    const scenario_list *scenarios;
    bool *taken;
} case_queue;

static inline bool case_is_slow(const scenario *played) {
    return played->waiting >= COPROTO_SECOND;
}

typedef bool case_filter(const scenario *candidate, const void *detail);

void case_queue_init(case_queue *queue, const scenario_list *scenarios);
void case_queue_free(case_queue *queue);

/* Each of these returns an index into the scenarios, or NO_CASE. */
/* Takes the case that lasts longest, of the quick or the slow ones. */
size_t case_queue_take(case_queue *queue, bool slow);
/* Takes the first case that the filter picks; NULL picks any. */
size_t case_queue_take_picked(case_queue *queue, case_filter *picks, const void *detail);
/* Takes the built-in case of that name. */
size_t case_queue_take_named(case_queue *queue, const char *name);

size_t case_queue_count_left(case_queue *queue, bool slow);

#endif
