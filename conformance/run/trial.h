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
    bool late;          /* the runner was, so that timing proves nothing */
} trial;

/* Returns false if the relay could not be started. `plain` marks a basic scenario. */
bool trial_run(lane *on, const scenario *played, bool plain, trial *result, text *error);
/* Whether the relay has gone down or hung since its last scenario. If so, `result` has the finding. */
bool trial_check_relay(lane *on, trial *result);
/* One try. Prepare first: that starts the relay, or a new one if the scenario needs it. */
bool trial_prepare(lane *on, const scenario *played, text *error);
void trial_play(lane *on, const scenario *played, allowances allowed, trial *result);
/* Whether one try shows the rule broken, whatever the settle time, the machine's load and the clients that
 * an earlier scenario may have left. */
bool trial_proves(const trial *result, coproto_rule rule, ledger *shared);

/* Writes its capture. On failure, errno has the cause. */
bool trial_save(const trial *result, const char *path);
void trial_free(trial *result);

#endif
