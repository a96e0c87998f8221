/* What `explore` found. */
#ifndef RESULTS_EXPLORATION_H
#define RESULTS_EXPLORATION_H

#include "results/results.h"

typedef struct {
    case_result shown; /* with the one finding; its `file` is the script, or NULL if none was written */
    char *capture;     /* its path, if the finding did not come back */
    uint64_t session;  /* the number of the one that first showed it */
    size_t steps;      /* of the script */
    coproto_time seen_after, written_after;
} discovery;

typedef struct {
    char *target;
    uint32_t seed;
    bool strict;
    LIST(discovery) found; /* one a rule */
    LIST(char *) notes;
    uint64_t sessions, steps;
    rule_set exercised;
    choice_set choices;
    coproto_time duration;
} exploration;

void discovery_free(discovery *freed);
void exploration_free(exploration *freed);
verdict exploration_verdict(const exploration *done);

#endif
