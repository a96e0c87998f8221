/* Several reports side by side, on the terminal. */
#ifndef REPORT_TERMINAL_COMPARISON_H
#define REPORT_TERMINAL_COMPARISON_H

#include "report/json/stored.h"

#include <stdio.h>

/* A column for each report, and a row for each rule that any of them has a finding under or in doubt. */
void report_comparison(FILE *out, const report_list *reports);

#endif
