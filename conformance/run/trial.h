/* Plays a scenario until its outcome can be trusted.
 *
 * The first try uses the measured settle time, which a busy machine can overrun. A finding that rests on
 * it is therefore tried again with longer ones, and stands only if it comes back. */
#ifndef RUN_TRIAL_H
#define RUN_TRIAL_H

#include "run/lane.h"

typedef struct {
    drive_outcome outcome;
    judge_settings judging;
    coproto_time duration;
    char *relay_output; /* if a rule was broken and the relay printed something */
    bool relay_out;     /* the relay is down or hung, and that is the outcome's one finding */
    bool found_out;     /* it already was when the scenario began */
} trial;

/* Returns false if the relay could not be started. `plain` marks a basic scenario. */
bool trial_run(lane *on, const scenario *played, bool plain, trial *result, text *error);
/* Whether the relay has gone down or hung since its last scenario. If so, `result` has the finding. */
bool trial_check_relay(lane *on, trial *result);
void trial_free(trial *result);

#endif
