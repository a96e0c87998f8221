/* A breach and its legal twin, written as one story: the steps that they share, and those where they part. */
#ifndef TESTS_JUDGE_PAIRS_H
#define TESTS_JUDGE_PAIRS_H

#include "packets.h"
#include "story.h"

typedef enum { BREACH_NAMED, BREACH_SUSPECTED, BREACH_NONE } breach_outcome;

typedef struct {
    const char *rule;
    const char *clause;
    breach_outcome outcome;
    const char *const *steps;
} story_pair;

/* Steps that only one of the two stories has. */
#define BREACH(...) "breach", __VA_ARGS__, "both"
#define TWIN(...) "twin", __VA_ARGS__, "both"

/* The breach gives a finding under the rule, and the twin gives no finding at all. */
#define PAIR(rule, clause, ...)                                                                              \
    { rule, rule ": " clause, BREACH_NAMED, STEPS(__VA_ARGS__) }
/* The same where a transcript cannot tell the rule from another: it need only be a suspect. */
#define LOOKALIKE(rule, clause, ...)                                                                         \
    { rule, rule ": " clause, BREACH_SUSPECTED, STEPS(__VA_ARGS__) }
/* A story that the rule allows, with no breach beside it. */
#define LEGAL(rule, clause, ...)                                                                             \
    { rule, rule ": " clause, BREACH_NONE, STEPS(__VA_ARGS__) }

/* Runs each pair as a test, and returns how many failed. */
int pairs_run(const story_pair *pairs, size_t count);
/* The same for a family of rules such as "FRM", with one more test: that none of its MUSTs lacks a pair, and
 * that no relay MUST is of a family without a test program. */
int pairs_run_family(const char *family, const story_pair *pairs, size_t count);

#endif
