/* The reports of an audit. */
#ifndef REPORT_AUDIT_REPORT_H
#define REPORT_AUDIT_REPORT_H

#include "audit/audit.h"
#include "results/results.h"

#include <cjson/cJSON.h>

verdict audit_verdict(const audit *done, bool strict);
/* The runner's own clients break rules on purpose, and are not judged. */
verdict audit_side_verdict(const audit *done, bool of_relay, bool strict);

void report_audit_terminal(FILE *out, const audit *done, bool strict);
/* An audit's witness, which adds each finding's sequence to a cJSON array. */
void audit_collect_sequence(void *sequences, const transcript *recent, const finding *found);
/* The JSON report, which takes the collected sequences out of their array. The caller deletes it. */
cJSON *audit_report_tree(const audit *done, cJSON *sequences, bool strict);

#endif
