/* One fault shows in many scenarios, and not always under the same one of its suspects. */
#ifndef RUN_ROOT_CAUSES_H
#define RUN_ROOT_CAUSES_H

#include "results/results.h"

/* Moves the findings of a rule to another broken rule that explains them all, and explains more. */
void root_causes_fold(run_results *results);

#endif
