/* The cases of a run that are still to be played. Any thread may call these. */
#ifndef RUN_CASE_QUEUE_H
#define RUN_CASE_QUEUE_H

#include "script/script.h"

#include <uv.h>

#define NO_CASE SIZE_MAX

typedef enum { CASES_QUICK, CASES_SLOW, CASES_EXTRA } case_class;

typedef struct {
    enum { CASE_LEFT, CASE_IN_PLAY, CASE_ENDED } state;
    case_class class;
    coproto_time rank; /* the lowest of a class is taken first */
    unsigned holds;    /* how many stand-ins it waits for */
} queued_case;

typedef struct {
    uv_mutex_t lock;
    uv_cond_t released;
    const scenario_list *scenarios;
    queued_case *cases;
} case_queue;

static inline bool case_is_slow(const scenario *played) {
    return played->waiting >= COPROTO_SECOND;
}

typedef bool case_filter(const scenario *candidate, const void *detail);

void case_queue_init(case_queue *queue, const scenario_list *scenarios);
void case_queue_free(case_queue *queue);

/* For a run with few relays, before its lanes start. */
/* Holds back each case until the scenarios that stand for it have ended. */
void case_queue_hold_for_stand_ins(case_queue *queue);
/* Moves the extra cases to a class of their own, in which their topics take turns, the shortest first. */
void case_queue_set_extras_apart(case_queue *queue);

/* Each of these returns an index into the scenarios, or NO_CASE. */
/* Takes the next of that class that is not held back: the longest, of the quick or the slow ones. Call
 * case_queue_end for it. */
size_t case_queue_take(case_queue *queue, case_class class);
/* Takes the first case that the filter picks, held back or not; NULL picks any. It counts as ended. */
size_t case_queue_take_picked(case_queue *queue, case_filter *picks, const void *detail);
/* The same for the built-in case of that name. */
size_t case_queue_take_named(case_queue *queue, const char *name);

void case_queue_end(case_queue *queue, size_t index);
bool case_queue_is_held(case_queue *queue, size_t index);
/* Whether it is held back or set apart. */
bool case_queue_may_spare(case_queue *queue, size_t index);
/* Waits while all the slow cases that are left are held back. Returns whether any is left. */
bool case_queue_await_slow(case_queue *queue);
size_t case_queue_count_left(case_queue *queue, case_class class);

#endif
