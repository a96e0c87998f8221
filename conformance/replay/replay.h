/* The clients' side of a capture, as a scenario that is read while it is played, or as a script. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "replay/plan.h"
#include "script/sequel.h"

typedef struct {
    scenario_sequel sequel;
    replay_plan plan;
} capture_replay;

/* Adds its scenario, which points to the replay. Make the plan first. */
bool replay_add_scenario(capture_replay *self, scenario_list *scenarios, text *error);
/* Fails if it is longer than a script can be. */
bool replay_write_script(const replay_plan *plan, text *script, text *error);

#endif
