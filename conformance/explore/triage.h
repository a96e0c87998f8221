/* From a finding in a generated session to a short script that shows it every time. */
#ifndef EXPLORE_TRIAGE_H
#define EXPLORE_TRIAGE_H

#include "generator/session.h"
#include "run/trial.h"

typedef struct {
    /* The session that showed it comes last, after those before it on the same relay; fewer than 32. */
    const session *sessions;
    size_t count;
    const finding *found;
    coproto_time took; /* that session, until it showed */
    bool keeps_rule;   /* else a plainer session may put the same fault under a better one */
    coproto_time ends; /* on the real clock; shrinking stops soon enough to confirm by then */
} triage_request;

typedef struct {
    session shortest;
    trial shown; /* of the script, on a new relay if the target allows it */
    size_t finding;
} reproducer;

typedef enum { TRIAGE_CONFIRMED, TRIAGE_NOT_SEEN_AGAIN, TRIAGE_OUT_OF_TIME } triage_result;

/* Looks for the finding again, in the last session and then with those before it, shrinks what shows it, and
 * confirms that. An interrupt counts as the end of the time. Leaves the lane with `ends` as its cutoff. Free
 * `made` whatever the result. */
triage_result triage_reproduce(lane *on, triage_request asked, reproducer *made);
void reproducer_free(reproducer *made);

#endif
