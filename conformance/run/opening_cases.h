/* Every run opens with scenarios under basics/, one after another on one lane. They find out whether the
 * relay tells addresses apart, how fast it forwards, and which other cases are not worth playing. */
#ifndef RUN_OPENING_CASES_H
#define RUN_OPENING_CASES_H

#include "run/worker.h"

/* Plays them until each type has been forwarded. One that is not in the worker's queue leaves no result.
 * Returns false, with the cause in the worker's `error`, if the relay cannot be tested. */
bool opening_cases_play(worker *self);
/* Plays only those that the run learns from, and adds only notes to `results`. */
bool opening_cases_measure(const run_plan *plan, lane *on, run_results *results, text *error);

#endif
