/* What one run of `run`, `replay`, `audit` or `explore` found. Every report is made from this. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "judge/choices.h"
#include "results/capture_summary.h"
#include "results/case_result.h"
#include "support/text.h"

typedef enum {
    RESULTS_OF_SCENARIOS,  /* a case for each; a replay's captures are scenarios too */
    RESULTS_OF_AUDIT,      /* one case, the capture */
    RESULTS_OF_EXPLORATION /* a case for each broken rule */
} results_kind;

/* What is wrong with a line of the list of known failures. */
typedef struct {
    char *file;
    unsigned line;
    char *message;
} stale_entry;

typedef struct {
    results_kind kind;
    char *target; /* the relay in words, or the capture's path */
    coproto_limits limits;
    bool strict;
    LIST(case_result) cases;
    LIST(char *) notes; /* what a reader must know about how the run went */
    LIST(stale_entry) stale_entries;
    choice_set choices;
    not_judged unjudged;
    rule_set exercised; /* put to the test by a capture or by random sessions */
    coproto_time duration;
    capture_summary capture;
    exploration_figures explored;
} run_results;

void run_results_free(run_results *results);
/* VERDICT_FAIL if a case breaks and is not a known failure, or the list of those is stale. VERDICT_SKIP if
 * nothing was tested. */
verdict run_results_verdict(const run_results *results);
/* Of an audit's relay, or its clients. */
verdict run_results_side_verdict(const run_results *results, bool of_relay);
size_t run_results_count(const run_results *results, verdict outcome);

static inline double in_seconds(coproto_time duration) {
    return (double)duration / (double)COPROTO_SECOND;
}

#endif
