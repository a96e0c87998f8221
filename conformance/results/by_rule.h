/* Results turned from cases to rules, so that one fault reads as one finding and its effects. */
#ifndef RESULTS_BY_RULE_H
#define RESULTS_BY_RULE_H

#include "results/results.h"

typedef struct {
    const case_result *in;
    const finding *found;
} occurrence;

/* A broken rule. It points into the results that it was made from. */
typedef struct {
    coproto_rule rule;
    coproto_rule effect_of;       /* its likely cause, which comes before it; or COPROTO_RULE_NONE */
    bool is_known;                /* in every case that has it */
    LIST(occurrence) occurrences; /* the one that shows it best, then the others, crash by crash */
    LIST(size_t) block_ends;      /* in `occurrences`: each different crash has a block of its own */
} breach;

/* Each rule that could be judged is held, broken or untested. */
typedef struct {
    /* Each cause is followed by its effects. New ones come before known ones, and the relay's before the
     * clients'; within those, the likeliest cause is first. */
    LIST(breach) breaches;
    rule_set held;
    rule_set broken;
    rule_set untested;
    rule_set in_doubt; /* the untested MUSTs that a broken SHOULD stands in for */
} rule_standing;

rule_standing rule_standing_of(const run_results *results);
void rule_standing_free(rule_standing *standing);
/* NULL unless the rule is broken. */
const breach *rule_standing_breach(const rule_standing *standing, coproto_rule rule);
/* The breach as if it had only the occurrences of one block. It points into `whole`. */
breach breach_block(const breach *whole, size_t index);
size_t rule_count(const rule_set *rules);

#endif
