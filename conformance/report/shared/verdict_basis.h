/* What a verdict rests on, in words: why it falls short, what is untested, and how to test that. */
#ifndef REPORT_SHARED_VERDICT_BASIS_H
#define REPORT_SHARED_VERDICT_BASIS_H

#include "results/by_rule.h"
#include "results/conclusion.h"

/* More ids than this are only counted. */
enum { UNTESTED_SHOWN = 12 };

/* Clauses with semicolons between them, and nothing of the relay's or the user's. The caller frees it. */
char *verdict_basis(const run_results *results, const rule_standing *standing);
/* The whole verdict line. The caller frees it. */
char *verdict_line(const run_results *results, const rule_standing *standing);

#endif
