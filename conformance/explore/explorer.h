/* Plays random sessions against a relay until the time is up. docs/exploring.md describes it. */
#ifndef EXPLORE_EXPLORER_H
#define EXPLORE_EXPLORER_H

#include "run/runner.h"

typedef struct {
    run_plan run; /* `save` is the folder for what is found, and `rerun` starts the command that runs it */
    coproto_time duration;
    uint32_t most_findings;                      /* stop after that many; 0 for no limit */
    void (*progress)(const run_results *so_far); /* gets NULL at the end */
    coproto_time progress_interval;
} explore_plan;

/* Takes the seed from `results`. Returns false, with the cause in `error`, if the relay cannot be tested or
 * a finding cannot be written. An interrupt only ends it early. */
bool explorer_run(const explore_plan *plan, run_results *results, text *error);

#endif
