/* How far a command has come. A terminal gets a line that is rewritten; a log gets a line now and then. */
#ifndef REPORT_TERMINAL_PROGRESS_H
#define REPORT_TERMINAL_PROGRESS_H

#include "results/results.h"
#include "results/run_progress.h"

#include <stdio.h>

/* Given NULL, each clears a terminal's line. */
void report_progress(FILE *out, const run_progress *now);
void report_reading_progress(FILE *out, const char *name, coproto_time read);
void report_exploration_progress(FILE *out, const run_results *so_far);

#endif
