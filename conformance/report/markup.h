/* Writing HTML and XML so that no value can become markup. */
#ifndef REPORT_MARKUP_H
#define REPORT_MARKUP_H

#include "support/text.h"

#include <stdio.h>

/* As fprintf, but each %s is cleaned and escaped, for text or an attribute in double quotes. The only
 * other conversions are %%, %zu, and %.Nf with one digit. */
PRINTF_LIKE(2, 3) void markup(FILE *out, const char *format, ...);
/* A rule's text: what stands in backticks becomes <code>. */
void markup_rule_text(FILE *out, const char *markdown);

#endif
