/* The lines between the findings and the verdict that only one kind of results has. */
#ifndef REPORT_TERMINAL_SUMMARIES_H
#define REPORT_TERMINAL_SUMMARIES_H

#include "report/shared/page.h"
#include "results/by_rule.h"

void page_add_scenario_summary(page *self, const run_results *results, const rule_standing *standing,
                               bool verbose);
void page_add_capture_summary(page *self, const run_results *results);

#endif
