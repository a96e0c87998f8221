/* How far a command has come. A terminal gets a line that is rewritten; a log gets a line now and then. */
#ifndef REPORT_TERMINAL_PROGRESS_H
#define REPORT_TERMINAL_PROGRESS_H

#include "results/results.h"

#include <stdio.h>

/* One more case has ended. */
void report_progress(FILE *out, const case_result *ended, size_t done, size_t total);
/* With no results, it clears a terminal's line. */
void report_exploration_progress(FILE *out, const run_results *so_far);

#endif
