/* What one run of `run`, `replay`, `audit`, `explore` or `parser` found. Every report is made from this. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "judge/judge.h"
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

/* How much of the suite a run was asked for. Zeroed, all of it. */
typedef struct {
    enum { PLAYED_SUITE, PLAYED_SELECTION, PLAYED_CAPTURES, PLAYED_INPUTS /* to a parser */ } played;
    unsigned long shards;  /* how many parts it was dealt into, of which this is one */
    size_t slow_left_out;  /* cases, by --quick */
    bool must_be_complete; /* an untested MUST keeps it from passing */
} run_scope;

typedef struct {
    uint32_t seed;
    uint64_t inputs;
    uint64_t left_out; /* vectors and lines of the corpus that outages left no time for */
} parser_figures;

typedef struct {
    results_kind kind;
    run_scope scope;
    char *target; /* the relay in words, or the capture's path */
    coproto_limits limits;
    bool strict;
    enum { RAN_TO_END, WAS_INTERRUPTED, MET_AN_ERROR } ending; /* any but the first leaves them partial */
    LIST(case_result) cases;
    LIST(char *) notes; /* what a reader must know about how the run went */
    LIST(stale_entry) stale_entries;
    choice_set choices;
    coproto_extension_set signs_of; /* those that a note suggests */
    not_judged unjudged;
    rule_set exercised; /* put to the test by a capture or by random sessions */
    coproto_time duration;
    capture_summary capture;
    exploration_figures explored;
    parser_figures parsed;
} run_results;

/* Suggests each of the extensions, once. */
void run_results_note_signs(run_results *results, coproto_extension_set signs_of);
void run_results_free(run_results *results);
/* How many packets an audit's relay sent, or its clients. */
uint64_t run_results_packets(const run_results *results, bool of_relay);
size_t run_results_count(const run_results *results, verdict outcome);

static inline double in_seconds(coproto_time duration) {
    return (double)duration / (double)COPROTO_SECOND;
}

#endif
