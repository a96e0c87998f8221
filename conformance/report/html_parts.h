/* The parts of the HTML report. Every value from a report is written through markup(). */
#ifndef REPORT_HTML_PARTS_H
#define REPORT_HTML_PARTS_H

#include "report/markup.h"
#include "report/stored.h"

/* The content security policy and the one style sheet that it allows. */
void html_style(FILE *out);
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

#endif
