/* The parts of the HTML report. Every value from a report is written through markup(). */
#ifndef REPORT_HTML_PARTS_H
#define REPORT_HTML_PARTS_H

#include "report/json/stored.h"
#include "report/shared/markup.h"

/* The content security policy and the one style sheet that it allows. */
void html_style(FILE *out);
/* The card at the top for report number `index`. */
void html_verdict(FILE *out, const report_list *reports, size_t index);
void html_rule_matrix(FILE *out, const report_list *reports);
void html_choices(FILE *out, const report_list *reports);
/* Report number `index`'s first finding of a rule has the id "r<index>-<rule>". */
void html_findings(FILE *out, const cJSON *report, size_t index);
void html_sequence(FILE *out, const cJSON *sequence);
/* Notes, skips, known failures, soak figures, limits and players. */
void html_background(FILE *out, const cJSON *report);
/* A term and its value in a <dl>. Nothing if the value is empty. */
void html_fact(FILE *out, const char *term, const char *value);
/* A list of strings, as lines of a <pre>. */
void html_lines(FILE *out, const cJSON *lines);
/* A rule's text: what stands in backticks becomes <code>. */
void html_rule_text(FILE *out, const char *markdown);

#endif
