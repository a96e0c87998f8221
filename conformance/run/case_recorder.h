/* Writes how each case of a run ended into its results. Any thread may call these, for the cases that it
 * took. Nothing is recorded after an interrupt: it cuts confirming short, and may have hit the relay too. */
#ifndef RUN_CASE_RECORDER_H
#define RUN_CASE_RECORDER_H

#include "run/plan.h"
#include "run/trial.h"

typedef struct {
    uv_mutex_t lock;
    const run_plan *plan;
    const scenario_list *scenarios;
    run_results *results;
    progress_watch *progress;
} case_recorder;

void case_recorder_init(case_recorder *recorder, const run_plan *plan, const scenario_list *scenarios,
                        run_results *results);
/* Once all workers have ended: says so of the run, and of each case that has not ended. Returns whether any
 * had. */
bool case_recorder_mark_interrupted(case_recorder *recorder);
void case_recorder_free(case_recorder *recorder);

/* Takes what it needs out of the trial. */
void case_recorder_add(case_recorder *recorder, size_t index, trial *result);
/* Makes a case that has ended fail with the trial's finding, unless it has failed already. */
void case_recorder_amend(case_recorder *recorder, size_t index, trial *result);
/* Passes a case that was not played, since that scenario has made its point. */
void case_recorder_credit(case_recorder *recorder, size_t index, const char *stand_in);
/* Skips a case for what the relay did in another. */
void case_recorder_skip(case_recorder *recorder, size_t index, const char *reason);
/* Skips a case through no fault of the relay's. */
void case_recorder_leave_out(case_recorder *recorder, size_t index, const char *reason);
/* Takes the string. */
void case_recorder_note(case_recorder *recorder, char *note);

#endif
