/* The report that a command prints: each broken rule once, a summary, and the verdict. */
#ifndef REPORT_TERMINAL_TERMINAL_H
#define REPORT_TERMINAL_TERMINAL_H

#include "results/results.h"

#include <stdio.h>

/* In colour only if `out` is a terminal. `verbose` lists every case, and shows effects and known failures in
 * full. */
void report_terminal(FILE *out, const run_results *results, bool verbose);

#endif
