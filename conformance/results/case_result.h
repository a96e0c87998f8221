/* One thing that was judged: a scenario, a capture, or a session that `explore` kept. */
#ifndef RESULTS_CASE_RESULT_H
#define RESULTS_CASE_RESULT_H

#include "naming/name.h"
#include "results/exploration.h"
#include "results/verdict.h"
#include "results/wire_steps.h"
#include "support/text.h"
#include "transcript/not_judged.h"
#include "transcript/played_share.h"
#include "transcript/soak_figures.h"

/* A confirmed part of a generated case that breaks the rule as well. */
typedef struct {
    coproto_rule rule;
    char *text;
    char *file; /* where it was saved, or NULL */
} short_script;

/* It owns its strings. */
typedef struct {
    char *name;
    char *title;
    char *file;      /* what the findings' places are in */
    char *case_file; /* where the case's own row stands, or NULL */
    unsigned case_line;
    char *rerun; /* the shell command that runs just this case, or NULL */
    scenario_aim aim;
    rule_set reached; /* the rules that the judge saw put to the test, if the aim has none */
    bool is_built_in;
    verdict outcome;
    bool is_cut_short; /* it ended before its last step, so it shows none of its rules held */
    bool is_known;     /* its findings are on the list of known failures */
    bool is_listed;    /* its name is on that list */
    bool is_blocked;   /* it was skipped unplayed, because of what the relay did in another case */
    char *skip_reason; /* NULL unless skipped; a skipped case may still have found SHOULDs broken */
    char *stand_in;    /* the scenario that made its point, if it passed unplayed; or NULL */
    coproto_time duration;
    finding_list findings;  /* only an audit has several of one rule */
    LIST(wire_steps) wires; /* one for each finding */
    not_judged unjudged;
    char *relay_output; /* printable lines, or NULL */
    text input;         /* the line that a parser got wrong */
    soak_figures soak;
    played_share share;
    discovery discovered;
    LIST(short_script) scripts;
} case_result;

/* Takes the steps and a copy of the finding, and sets the outcome. Returns the copy, which moves when the
 * next is added. */
finding *case_result_add_finding(case_result *result, const finding *found, wire_steps wire);
void case_result_drop_findings(case_result *result);
/* `found` points into the case's findings. */
const wire_steps *case_result_wire(const case_result *result, const finding *found);
/* NULL if it has none for the rule. */
const short_script *case_result_script(const case_result *result, coproto_rule rule);
/* Whether a MUST is broken or, if strict, a SHOULD. */
bool case_result_breaks(const case_result *result, bool strict);
void case_result_free(case_result *result);

#endif
