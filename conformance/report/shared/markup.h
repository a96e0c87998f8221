/* Writing HTML, XML and workflow commands so that no value can become markup. */
#ifndef REPORT_SHARED_MARKUP_H
#define REPORT_SHARED_MARKUP_H

#include "support/text.h"

#include <stdio.h>

typedef enum { ESCAPE_AS_ENTITY, ESCAPE_WITH_PERCENT } escape_form;

/* Cleans the string, and writes each of the ASCII `specials` by its code. */
void write_escaped(FILE *out, const char *string, const char *specials, escape_form form);
/* As fprintf, but each %s is cleaned and escaped, for text or an attribute in double quotes. The only
 * other conversions are %%, %zu, and %.Nf with one digit. */
PRINTF_LIKE(2, 3) void markup(FILE *out, const char *format, ...);

#endif
