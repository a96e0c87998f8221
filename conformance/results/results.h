/* What a run found, as every report takes it. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "judge/choices.h"
#include "support/text.h"
#include "transcript/finding.h"
#include "transcript/soak_figures.h"
#include "transcript/transcript.h"

typedef enum { VERDICT_PASS, VERDICT_WARN, VERDICT_FAIL, VERDICT_SKIP } verdict;

/* It owns its strings. */
typedef struct {
    char *name;
    char *title;
    char *file;      /* what the findings' places are lines of */
    char *case_file; /* where the case's own row stands, or NULL */
    unsigned case_line;
    char *rerun; /* the shell command that runs just this case */
    rule_set rules;
    rule_set reached; /* the rules that the judge saw put to the test, if `rules` is empty */
    bool is_built_in;
    verdict outcome;
    bool is_known;     /* its findings are on the list of known failures */
    char *skip_reason; /* NULL unless skipped */
    coproto_time duration;
    soak_figures soak;
    finding_list findings; /* one a rule */
    transcript record;     /* may be empty; never for the first case that shows a rule broken */
    char *relay_output;    /* printable lines, or NULL */
} case_result;

/* What is wrong with a line of the list of known failures. */
typedef struct {
    char *file;
    unsigned line;
    char *message;
} stale_entry;

typedef struct {
    char *target; /* in words */
    coproto_limits limits;
    bool strict;
    LIST(case_result) cases;
    LIST(char *) notes; /* what a reader must know about how the run went */
    LIST(stale_entry) stale_entries;
    choice_set choices;
    coproto_time settle;
    coproto_time duration;
} run_results;

void case_result_free(case_result *result);
void run_results_free(run_results *results);
/* Whether a MUST is broken or, if strict, a SHOULD. */
bool case_result_breaks(const case_result *result, bool strict);
/* Whether such a case is not a known failure, or the list of those is stale. */
bool run_results_failed(const run_results *results);
/* Of the whole run; VERDICT_SKIP if no case reached its point. */
verdict run_results_verdict(const run_results *results);
size_t run_results_count(const run_results *results, verdict outcome);
/* "pass", "warn", "fail" or "skip". */
const char *verdict_name(verdict outcome);
/* Of a whole run. */
const char *verdict_in_words(verdict outcome);

static inline double report_seconds(coproto_time duration) {
    return (double)duration / (double)COPROTO_SECOND;
}

#endif
