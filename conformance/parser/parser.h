/* Tests and fuzzes a parser in any language. docs/parser.md describes it. */
#ifndef PARSER_PARSER_H
#define PARSER_PARSER_H

#include "results/results.h"

typedef struct {
    const char *command;
    const char *rerun; /* the shell command for this same run */
    uint32_t seed;
    coproto_time duration;           /* after which no more mutations are made */
    coproto_time startup, allowance; /* for its first answer, and for each other */
} parser_plan;

/* Adds to results that have their target. Returns false, with the cause, if there is nothing to report. */
bool parser_run(const parser_plan *plan, run_results *results, text *error);

#endif
