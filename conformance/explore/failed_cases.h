/* Gives the generated cases that failed in a run a short script each, for the report to show. */
#ifndef EXPLORE_FAILED_CASES_H
#define EXPLORE_FAILED_CASES_H

#include "run/plan.h"

/* Shrinks one case for each rule that fails the run, unless the report shows a written case for that rule or
 * for its cause. Adds only scripts and notes to the results. `folder` gets the scripts too, unless it is
 * NULL. */
void failed_cases_shrink(const run_plan *plan, const char *folder, run_results *results);

#endif
