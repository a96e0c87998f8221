/* Plays a scenario until its outcome can be trusted: retry.h says when it can, and doubts.h what else is
 * played. A relay that is found to have stopped serving is ended, if it can be restarted. */
#ifndef RUN_CONFIRMING_H
#define RUN_CONFIRMING_H

#include "run/trial.h"

/* Returns false, with nothing to free, if the relay could not be started. */
bool confirm_scenario(lane *on, const scenario *played, trial *result, text *error);
/* Whether the relay has gone down or hung since its last scenario. If so, `result` gets that finding. */
bool confirm_outage(lane *on, trial *result);

#endif
