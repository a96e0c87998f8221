/* Plays one scenario on a link, with the judge listening. */
#ifndef DRIVER_DRIVER_H
#define DRIVER_DRIVER_H

#include "driver/omissions.h"
#include "judge/judge.h"
#include "link/link.h"
#include "script/script.h"
#include "transcript/played_share.h"
#include "transcript/soak_figures.h"

#define NEEDS_SECOND_ADDRESS "it needs a second source address, and all clients of this run have the same"

/* Keeps one source address within its connection attempts, from scenario to scenario. Zeroed, it has
 * seen no attempt. Release it with free(pacer.attempts.items). */
typedef struct {
    LIST(coproto_time) attempts;
} attempt_pacer;

typedef struct {
    judge_settings judging; /* the driver sets `epoch` and `names` */
    coproto_time settle;
    coproto_time delay; /* the part of `settle` that is the relay's forwarding delay; the rest is a margin */
    uint32_t first_unique; /* the first value of $n */
    attempt_pacer *pacer;  /* NULL if each connection can have an address of its own */
    void (*on_pacing)(void *user, coproto_time duration); /* told of each wait for the pacer; may be NULL */
    void *user;
    bool keep_delays;
    const omissions *left_out; /* NULL for none */
} drive_settings;

typedef struct {
    transcript record;     /* up to the end of the scenario, without the clearing up */
    finding_list findings; /* the judge's, and the script's own unmet expectation, if that is all */
    char *skipped;         /* why its point was never reached, or NULL */
    bool played_out;       /* its last step was reached, and met */
    bool has_own_finding;  /* it ended with an unmet expectation, which is a finding */
    bool interrupted;
    rule_set exercised;
    not_judged unjudged;
    loss_list losses; /* the judge's, and the unmet expectations that loss may explain */
    choice_set choices;
    coproto_extension_set signs_of;
    unsigned types_forwarded;
    LIST(coproto_time) delays;
    soak_figures soak;
    played_share share;
    coproto_time lateness; /* see link_lateness */
    uint32_t next_unique;
    size_t steps; /* how many were played */
} drive_outcome;

/* Stops at the first broken MUST. Leaves the relay empty. */
void driver_play(const scenario *played, relay_link *link, const drive_settings *settings,
                 drive_outcome *outcome);
void drive_outcome_free(drive_outcome *outcome);

#endif
