/* One relay under test, used for one scenario after another by one thread. */
#ifndef RUN_LANE_H
#define RUN_LANE_H

#include "driver/driver.h"
#include "run/breach_tally.h"
#include "run/progress_watch.h"
#include "run/timing.h"

typedef struct {
    target relay;
    relay_timing *timing;
    breach_tally *tally;
    progress_watch *progress; /* may be NULL */
    relay_link *link;         /* NULL until started, and after lane_stop */
    attempt_pacer pacer;
    bool fresh;        /* no scenario has been played on it */
    bool has_answered; /* this relay, or one started by the same command, has sent something */
    bool keeps_delays; /* its outcomes list the forwarding delays */
    uint32_t next_unique;
    work_cutoff cutoff; /* see lane_set_cutoff */
    coproto_time start_took;
} lane;

/* How to play a scenario once. */
typedef struct {
    coproto_time settle, deadline;
    const omissions *left_out; /* NULL for none */
    loss_list not_lost;        /* borrowed; see judge_settings */
} play_terms;

/* Virtual time needs no allowances. */
#define SIMULATED_TERMS ((play_terms){.settle = COPROTO_MILLISECOND, .deadline = JUDGE_DEADLINE})

/* Each makes a lane of the same run, which is not started yet: on another relay of the same target, or on the
 * simulated reference relay with the same limits. */
lane lane_beside(const lane *other);
lane lane_on_reference(const lane *other);

/* From then on, its plays end as if interrupted, and no relay starts. */
void lane_set_cutoff(lane *self, work_cutoff cutoff);
/* Whether the cutoff or an interrupt has come. */
bool lane_must_stop(const lane *self);

/* Starts the relay if it is not running. */
bool lane_start(lane *self, text *error);
void lane_stop(lane *self);
bool lane_can_restart(const lane *self);
/* Stops a relay that has been used, if the next start would give a new one. */
void lane_retire_used(lane *self);
/* The link has made a connection of its own. */
void lane_count_attempt(lane *self);

/* The deadline of a first try. It is short once the relay is known to leave things undelivered. */
coproto_time lane_first_deadline(const lane *self);
/* Returns the settings that the judge had. */
judge_settings lane_play(lane *self, const scenario *played, play_terms terms, drive_outcome *outcome);
void lane_pause(lane *self, coproto_time duration);

#endif
