/* From a finding in a random session to a short script that shows it every time. */
#ifndef EXPLORE_TRIAGE_H
#define EXPLORE_TRIAGE_H

#include "generator/session.h"
#include "run/trial.h"

/* A session and what came before it on the same relay, oldest first; fewer than 32. */
typedef struct {
    const session *sessions;
    size_t count;
} session_history;

typedef struct {
    session shortest;
    trial shown; /* of the script, on a new relay if the target allows it */
    size_t finding;
} reproducer;

/* The whole script of a reproducer. Returns the number of its steps. */
size_t session_write_reproducer(const session *self, coproto_rule rule, text *script);

/* Looks for the finding again, in the last session and then with those before it, and shrinks what shows
 * it. The lane needs a cutoff, and shrinking ends soon enough to confirm before that. Returns false if the
 * finding did not come back, or the lane had to stop. Free `made` either way. */
bool triage_reproduce(lane *on, session_history history, const finding *found, reproducer *made);
void reproducer_free(reproducer *made);

#endif
