/* Plays a generated session on a lane. */
#ifndef EXPLORE_SESSION_PLAY_H
#define EXPLORE_SESSION_PLAY_H

#include "generator/session.h"
#include "run/trial.h"

/* Plays it once, and again without a doubtful step if it has one; nothing is confirmed. A relay that has
 * stopped serving is ended, if it can be restarted. Returns false, with nothing to free, if the relay could
 * not be started. With an `aim` other than COPROTO_RULE_NONE, it is played as that rule's reproducer. */
bool session_play(lane *on, const session *played, coproto_rule aim, play_terms terms, trial *result,
                  text *error);

/* The time that its waits take. */
static inline coproto_time session_least_time(const session *self) {
    return (coproto_time)(session_waiting(self) * COPROTO_MILLISECOND);
}

static inline bool session_is_long(const session *self) {
    return session_least_time(self) >= COPROTO_SECOND;
}

#endif
