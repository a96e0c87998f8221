/* What an exploration is asked to do. */
#ifndef EXPLORE_PLAN_H
#define EXPLORE_PLAN_H

#include "run/plan.h"

typedef struct {
    const char *folder; /* where findings go */
    run_plan run; /* `save` is the folder for what is found, and `rerun` starts the command that runs it */
    coproto_time duration;
    uint32_t most_findings;                      /* stop after that many; 0 for no limit */
    void (*progress)(const run_results *so_far); /* gets NULL at the end */
    coproto_time progress_interval;
} explore_plan;

#endif
