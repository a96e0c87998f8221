/* What a GitHub Actions job shows beside its log. */
#ifndef REPORT_GITHUB_GITHUB_H
#define REPORT_GITHUB_GITHUB_H

#include "results/results.h"

#include <stdio.h>

/* The terminal report, fenced so that none of a relay's bytes counts as a workflow command, and then an
 * annotation for each new finding. */
void report_annotated(FILE *out, const run_results *results, bool verbose);
void report_markdown(FILE *out, const run_results *results);

#endif
