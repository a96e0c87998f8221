/* Pausing a process can make its blocking calls fail. No rule asks a relay to get over that, so one that does
 * not is left running. */
#ifndef RUN_PAUSE_CHECK_H
#define RUN_PAUSE_CHECK_H

#include "results/results.h"
#include "run/lane.h"

/* Sets `never_pause` and adds a note, if the lane's relay fails a short session only when it is paused.
 * Returns false if the relay could not be started. */
bool pause_check(lane *on, run_results *results, text *error);

#endif
