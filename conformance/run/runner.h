/* Runs scenarios against a target, side by side where the target allows it. */
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "link/link.h"
#include "results/results.h"
#include "script/script.h"

typedef struct {
    target relay;
    double patience;
    uint32_t jobs;     /* relays at once; 0 to choose */
    const char *rerun; /* the command that, with a selector added, runs one case */
    const char *save;  /* the folder for captures of the cases that break a rule, or NULL */
    /* Called, by one thread at a time, as each case ends. May be NULL. */
    void (*progress)(const case_result *ended, size_t done, size_t total);
} run_plan;

/* Adds a case for each scenario, in their order. Returns false if the relay never came up or the run was
 * interrupted, with the cause in `error`. */
bool runner_run(const run_plan *plan, const scenario_list *scenarios, run_results *results, text *error);
/* How many relays to keep busy with quick scenarios. */
size_t runner_quick_lanes(coproto_time settle);

#endif
