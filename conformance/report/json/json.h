/* The JSON report. The HTML report and `compare` read its tree. */
#ifndef REPORT_JSON_JSON_H
#define REPORT_JSON_JSON_H

#include "results/results.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* Of the format. Fields may be added within a version, never renamed or removed. */
enum { REPORT_VERSION = 1 };

/* The caller deletes it. */
cJSON *report_tree(const run_results *results);
void report_json(FILE *out, const cJSON *tree);

#endif
