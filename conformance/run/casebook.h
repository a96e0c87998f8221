/* The cases of a run: which are still to be played, and how the others ended. Any thread may call these. */
#ifndef RUN_CASEBOOK_H
#define RUN_CASEBOOK_H

#include "run/runner.h"
#include "run/trial.h"

#define NO_CASE SIZE_MAX

typedef struct {
    pthread_mutex_t lock;
    const run_plan *plan;
    const scenario_list *scenarios;
    run_results *results;
    bool *taken;
    size_t ended;
    size_t first_to_break[COPROTO_RULE_COUNT][2]; /* by whether the case is about the rule */
} casebook;

void casebook_init(casebook *book, const run_plan *plan, const scenario_list *scenarios,
                   run_results *results);
void casebook_free(casebook *book);

/* Takes the case that waits longest, of the quick or the slow ones. Here, slow is a second or more. */
size_t casebook_take(casebook *book, bool slow);
/* Takes the built-in case of that name. */
size_t casebook_take_named(casebook *book, const char *name);
size_t casebook_count_left(casebook *book, bool slow);

/* Takes what it needs out of the trial. */
void casebook_record(casebook *book, size_t index, trial *result);
/* Makes a case that has ended fail with the trial's finding. */
void casebook_amend(casebook *book, size_t index, trial *result);

typedef bool case_filter(const scenario *candidate, unsigned detail);
/* Skips the cases that are left and that the filter picks; all, if it is NULL. */
void casebook_skip(casebook *book, case_filter *picks, unsigned detail, const char *reason);

#endif
