/* The JUnit XML report, with a testcase for each case. */
#ifndef REPORT_JUNIT_JUNIT_H
#define REPORT_JUNIT_JUNIT_H

#include "results/results.h"

#include <stdio.h>

void report_junit(FILE *out, const run_results *results);

#endif
