/* The basic scenarios, which come first in every run. They measure the relay's forwarding delay, and
 * spare the scenarios that could only time out on a relay that fails them. */
#ifndef RUN_BASICS_H
#define RUN_BASICS_H

#include "run/worker.h"

/* Plays them all; those that the queue does not list leave no trace in the results. Returns false, with the
 * cause in the worker's `error`, if the relay cannot be tested. */
bool basics_play(worker *self);
/* Plays only those that measure, and adds only notes to `results`. */
bool basics_measure(lane *on, run_results *results, text *error);

#endif
