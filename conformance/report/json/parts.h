/* The parts of the JSON report. Each adds its fields to an object. */
#ifndef REPORT_JSON_PARTS_H
#define REPORT_JSON_PARTS_H

#include "report/json/values.h"
#include "results/by_rule.h"

/* `findings`, of the whole report and of one case. */
void put_findings(cJSON *report, const run_results *results, const rule_standing *standing);
void put_case_findings(cJSON *object, const case_result *result, const rule_standing *standing);
/* What only a run or a replay has. */
void put_scenario_summary(cJSON *report, const run_results *results, const rule_standing *standing);
/* What only an audit has. */
void put_capture_summary(cJSON *report, const run_results *results);

#endif
