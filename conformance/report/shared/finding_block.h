/* Findings as text, which the terminal, JUnit and GitHub reports all show. */
#ifndef REPORT_SHARED_FINDING_BLOCK_H
#define REPORT_SHARED_FINDING_BLOCK_H

#include "report/shared/page.h"
#include "results/by_rule.h"

/* One occurrence of a broken rule, in full. */
void page_add_finding(page *self, const run_results *results, const breach *broken, occurrence shown);
/* The occurrence that shows the rule best, in full, and how often else it broke. */
void page_add_breach(page *self, const run_results *results, const breach *broken, bool all_names);
/* A few lines, to follow the block of the rule's cause. */
void page_add_effect(page *self, const run_results *results, const breach *effect);
/* A sentence for each MUST that the rule stands in for. */
void page_add_doubts(page *self, const run_results *results, const breach *broken);
/* The first few, or all, with commas between. */
void text_add_names(text *out, const char *const *names, size_t count, bool all);

#endif
