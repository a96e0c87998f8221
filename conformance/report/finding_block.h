/* A finding in full, as the terminal and JUnit reports show it. */
#ifndef REPORT_FINDING_BLOCK_H
#define REPORT_FINDING_BLOCK_H

#include "report/page.h"
#include "report/results.h"

void page_add_finding(page *self, const case_result *result, const finding *found);

#endif
