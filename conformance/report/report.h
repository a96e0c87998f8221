/* The reports of a run. Each shows a broken rule once, with the first case that broke it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "results/results.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* One more case has ended. A terminal gets a line that is rewritten; a log gets a line now and then. */
void report_progress(FILE *out, const case_result *ended, size_t done, size_t total);
/* In colour only if `out` is a terminal. `verbose` lists every case. */
void report_terminal(FILE *out, const run_results *results, bool verbose);
/* What report_json prints. The caller deletes it. */
cJSON *report_tree(const run_results *results);
void report_json(FILE *out, const run_results *results);
void report_junit(FILE *out, const run_results *results);

#endif
