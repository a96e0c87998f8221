/* Tells loss from a fault. A scenario in which unreliable packets did not arrive is played again, until each
 * has arrived once, or has failed to so often that it is a finding. */
#ifndef RUN_LOSS_REPLAYS_H
#define RUN_LOSS_REPLAYS_H

#include "run/trial.h"

/* As trial_play, with the last play as the result. `not_lost` has the packets that are known not to be lost,
 * and gets more; it takes the place of that in `terms`. Returns false if a relay could not be started. */
bool loss_replays_play(lane *on, const scenario *played, play_terms terms, loss_list *not_lost, trial *result,
                       text *error);

#endif
