/* A run's results turned from cases to rules, so that one root cause reads as one finding. */
#ifndef RESULTS_BY_RULE_H
#define RESULTS_BY_RULE_H

#include "results/results.h"

/* It points into the results that it was made from. */
typedef struct {
    const case_result *shown;  /* the first of the cases that show it best */
    const finding *found;      /* that case's finding */
    LIST(const char *) others; /* the names of the others */
} breach;

/* Each rule that binds a relay is in exactly one of the three sets. */
typedef struct {
    LIST(breach) breaches; /* one a broken rule: MUSTs first, then in the rules' order */
    rule_set held;         /* listed by a case that passed or warned, and not broken */
    rule_set broken;
    rule_set untested;
} rule_standing;

rule_standing rule_standing_of(const run_results *results);
void rule_standing_free(rule_standing *standing);
size_t rule_count(const rule_set *rules);

#endif
