/* One relay under test, used for one scenario after another by one thread. */
#ifndef RUN_LANE_H
#define RUN_LANE_H

#include "run/ledger.h"

typedef struct {
    target relay;
    ledger *shared;
    relay_link *link; /* NULL until started, and after lane_stop */
    attempt_pacer pacer;
    bool fresh;        /* no scenario has been played on it */
    bool has_answered; /* this relay, or one started by the same command, has sent something */
    uint32_t next_unique;
} lane;

typedef struct {
    coproto_time settle, deadline;
    bool keep_delays;
} allowances;

/* Starts the relay if it is not running. */
bool lane_start(lane *self, text *error);
void lane_stop(lane *self);
bool lane_can_restart(const lane *self);
/* Stops a relay that has been used, if the next start would give a new one. */
void lane_retire_used(lane *self);

/* `judging` gets the settings that the judge had. */
void lane_play(lane *self, const scenario *played, allowances allowed, drive_outcome *outcome,
               judge_settings *judging);
void lane_pause(lane *self, coproto_time duration);
/* If the relay has crashed, or no longer answers a new connection, says so in `how` and returns true. */
bool lane_is_out(lane *self, text *how);
/* Gets rid of what a scenario has left in the relay: by a restart if possible, else by waiting. */
void lane_recover(lane *self);

#endif
