/* A finding in full, and a verdict, as the terminal and JUnit reports show them. */
#ifndef REPORT_FINDING_BLOCK_H
#define REPORT_FINDING_BLOCK_H

#include "report/page.h"
#include "results/results.h"

void page_add_finding(page *self, const case_result *result, const finding *found);
ink ink_of(verdict outcome);
void page_verdict(page *self, verdict outcome);

#endif
