/* A parser's results as cases: parser/RULE for each rule, and parser/crash, parser/hang and parser/nonsense.
 */
#ifndef PARSER_CASES_H
#define PARSER_CASES_H

#include "parser/differences.h"
#include "results/results.h"
#include "script/script.h"

/* All that there can be, by name and rule alone, for a list of known failures to be held against. */
scenario_list parser_outlines(void);
/* Adds those that an input has put to the test. `rerun` is the command for the whole run. */
void parser_add_cases(const differences *found, const char *rerun, run_results *results);

#endif
