/* One try at a scenario, with its findings named, and a look at whether the relay survived it. */
#ifndef RUN_TRIAL_H
#define RUN_TRIAL_H

#include "run/lane.h"
#include "run/retry.h"

typedef struct {
    drive_outcome outcome;
    judge_settings judging; /* it owns `not_lost` */
    coproto_time duration;
    char *relay_output;  /* if a rule was broken and the relay printed something */
    text earlier_output; /* of the case before, if the relay never answered in this one */
    relay_health relay;  /* unless it is serving, that is the outcome's one finding */
    bool was_out_before; /* it had stopped serving when the scenario began */
    bool late;           /* the runner was, so that timing proves nothing */
} trial;

/* Starts the relay, or a new one if the scenario needs it. Returns false if it could not be started. */
bool trial_prepare(lane *on, const scenario *played, text *error);
/* Prepare first. A relay that has stopped serving is left as it is. */
void trial_play(lane *on, const scenario *played, play_terms terms, trial *result);
/* Replaces the findings with one under FRM-9. `how` is what a probe saw. */
void trial_note_outage(lane *on, trial *result, relay_health health, const char *how);
/* Probes the relay once, and notes an outage if there is one. */
void trial_check_relay(lane *on, trial *result);
void trial_keep_relay_output(lane *on, trial *result);

/* Writes its capture. On failure, errno has the cause. */
bool trial_save(const trial *result, const char *path);
void trial_free(trial *result);

#endif
