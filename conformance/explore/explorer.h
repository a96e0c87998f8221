/* Plays random sessions against a relay until the time is up. docs/exploring.md describes it. */
#ifndef EXPLORE_EXPLORER_H
#define EXPLORE_EXPLORER_H

#include "explore/plan.h"

/* Takes the seed from `results`. Returns false, with the cause in `error`, if the relay cannot be tested or
 * a finding cannot be written. An interrupt only ends it early. */
bool explorer_run(const explore_plan *plan, run_results *results, text *error);

#endif
