/* What a GitHub Actions job shows beside its log. */
#ifndef REPORT_GITHUB_GITHUB_H
#define REPORT_GITHUB_GITHUB_H

#include "results/results.h"

#include <stdio.h>

/* Between these two, nothing that is printed counts as a workflow command. The first returns the token. */
uint64_t github_stop_commands(FILE *out);
void github_resume_commands(FILE *out, uint64_t token);
/* One for each new finding. Of a level that has more than GitHub keeps, the last names those left out. */
void report_annotations(FILE *out, const run_results *results);
void report_markdown(FILE *out, const run_results *results);

#endif
