/* The reports of an audit. */
#ifndef REPORT_AUDIT_REPORT_H
#define REPORT_AUDIT_REPORT_H

#include "audit/audit.h"

void report_audit_terminal(FILE *out, const audit *done, bool strict);
void report_audit_json(FILE *out, const audit *done, bool strict);

#endif
