/* Plays cases on one lane, and records their outcomes. */
#ifndef RUN_WORKER_H
#define RUN_WORKER_H

#include "run/case_queue.h"
#include "run/case_recorder.h"

/* Which cases it takes. The last two take them all, and those that are set apart as extra at the end. */
typedef enum { TAKES_QUICK, TAKES_SLOW, TAKES_QUICK_FIRST, TAKES_SLOW_FIRST } worker_role;

typedef struct {
    lane on;
    case_queue *queue;
    case_recorder *recorder;
    worker_role role;
    coproto_time extras_end_by; /* by clock_now */
    size_t previous;            /* the case that was last played on its relay */
    text error;                 /* why its relay could not be started */
} worker;

/* Plays a scenario, and leaves the trial for the caller to record. A relay that is found down is put to
 * the previous case's account. Returns false if there is no relay to play on. */
bool worker_try(worker *self, const scenario *played, trial *result);
void worker_record(worker *self, size_t index, trial *result);
/* Skips the cases that are left and that the filter picks; all, if it is NULL. */
void worker_skip(worker *self, case_filter *picks, const void *detail, const char *reason);
/* Plays cases until none is left, and stops its relay. Takes a worker; fit to start a thread with. */
void worker_work(void *argument);

#endif
