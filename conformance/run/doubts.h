/* Where a broken SHOULD may stand in for a MUST, plays the scenario again without the step that tests the
 * SHOULD. If a MUST then shows, that try is the result. If that try is clean, the SHOULD stands, and its
 * doubt is cleared. If it cannot be played, the doubt stays. */
#ifndef RUN_DOUBTS_H
#define RUN_DOUBTS_H

#include "run/trial.h"

/* Plays the scenario, less `left_out` unless that is NULL. Returns false, with nothing to free, if the relay
 * could not be started. */
typedef bool scenario_player(void *user, const omissions *left_out, trial *result);

/* Plays it whole, and then as often as its doubts need. Returns false, with `result` zeroed, if `player` did.
 */
bool doubts_play_out(const lane *on, const scenario *played, scenario_player *player, void *user,
                     trial *result);

#endif
