/* Results made by hand, for the report tests. */
#ifndef TESTS_REPORT_SAMPLE_H
#define TESTS_REPORT_SAMPLE_H

#include "results/conclusion.h"
#include "results/results.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define assert_contains(whole, part)                                                                         \
    do {                                                                                                     \
        if (strstr(whole, part) == NULL) {                                                                   \
            fail_msg("no '%s' in:\n%s", part, whole);                                                        \
        }                                                                                                    \
    } while (0)

void sample_event(transcript *record, event_kind kind, int milliseconds, uint32_t connection,
                  const char *bytes);
/* The pointer holds until the next case is added. */
case_result *sample_case(run_results *results, const char *name, verdict outcome, coproto_rule about);
/* Like the case, the pointer holds until the next is added. */
finding *sample_finding(case_result *result, coproto_rule rule);
/* One pass, a warning (TRN-7), two failures (HST-4), and two skips for one reason. */
run_results sample_run(void);
/* What `report` writes; the caller frees it. */
char *sample_report(void (*report)(FILE *, const run_results *), const run_results *results);

#endif
