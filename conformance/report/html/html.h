/* The HTML report: one file, with no scripts and nothing to fetch. */
#ifndef REPORT_HTML_HTML_H
#define REPORT_HTML_HTML_H

#include "report/json/stored.h"

#include <stdio.h>

/* Several reports are put side by side. */
void report_html(FILE *out, const report_list *reports);

#endif
