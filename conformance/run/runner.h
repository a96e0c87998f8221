/* Runs scenarios against a target, side by side where the target allows it. */
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "run/plan.h"
#include "script/script.h"

/* Adds a case for each scenario, in their order. After an interrupt the results are partial. Returns false,
 * with the cause in `error`, if the relay could not be started or no case had ended by the interrupt. */
bool runner_run(const run_plan *plan, const scenario_list *scenarios, run_results *results, text *error);
/* How many relays to keep busy with quick scenarios. */
size_t runner_quick_lanes(coproto_time settle);

#endif
