/* Phrases that several formats have in common. The caller frees each `char *`. */
#ifndef REPORT_SHARED_WORDING_H
#define REPORT_SHARED_WORDING_H

#include "results/results.h"

const char *plural(uint64_t count);
/* "relay" or "client": whom the rule binds. */
const char *side_name(coproto_rule rule);
/* A row of a capture_summary's `packets`. */
const char *packet_row_name(coproto_type type);
/* The ids, in the rules' order. */
void text_add_rule_ids(text *out, const rule_set *rules, const char *separator);

/* It begins with one word in capitals. `basis` is empty in an older report. */
char *verdict_in_words(verdict outcome, const rule_set *in_doubt, const char *basis);
/* Says that a SHOULD stands in for the MUST. `place` is that of the step that tested the SHOULD, or 0, and
 * `unit` is what it counts. */
char *doubt_in_words(const char *should, const char *must, const char *unit, uint64_t place, bool in_audit);
/* "3 packets, because ...". */
char *not_judged_in_words(uint64_t packets, const char *because);
char *exploration_in_words(const run_results *results);
/* The command that prints the moment of an audit's finding; the caller frees it. */
char *show_command_for(const capture_summary *capture, const finding *found);

#endif
