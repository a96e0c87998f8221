/* The reports of an audit. */
#ifndef REPORT_AUDIT_REPORT_H
#define REPORT_AUDIT_REPORT_H

#include "audit/audit.h"
#include "report/results.h"

verdict audit_verdict(const audit *done, bool strict);
/* The runner's own clients break rules on purpose, and are not judged. */
verdict audit_side_verdict(const audit *done, bool of_relay, bool strict);

void report_audit_terminal(FILE *out, const audit *done, bool strict);
void report_audit_json(FILE *out, const audit *done, bool strict);

#endif
