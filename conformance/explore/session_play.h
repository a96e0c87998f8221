/* Plays a generated session on a lane. */
#ifndef EXPLORE_SESSION_PLAY_H
#define EXPLORE_SESSION_PLAY_H

#include "generator/session.h"
#include "run/trial.h"

/* Plays it once, and again without a doubtful step if it has one; nothing is confirmed. A relay that has
 * stopped serving is ended, if it can be restarted. Returns false, with nothing to free, if the relay could
 * not be started. */
bool session_play(lane *on, const session *played, play_terms terms, trial *result, text *error);

#endif
