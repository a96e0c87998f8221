/* Text for people to read: labelled, indented, wrapped and perhaps in colour. Whatever is added is
 * cleaned, so the only escape sequences on a page are its own. */
#ifndef REPORT_SHARED_PAGE_H
#define REPORT_SHARED_PAGE_H

#include "results/verdict.h"
#include "support/text.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum { INK_PLAIN, INK_BOLD, INK_FAINT, INK_RED, INK_YELLOW, INK_GREEN } ink;

/* Release it with text_free(&self.content). */
typedef struct {
    text content;
    bool colour;
} page;

/* Whether `out` is a terminal that understands escape sequences. */
bool stream_is_terminal(FILE *out);
/* An empty page, in colour if `out` is a terminal and NO_COLOR is not set. */
page page_for(FILE *out);

PRINTF_LIKE(3, 4) void page_printf(page *self, ink tone, const char *format, ...);
/* Begins a line with a label, for page_printf to go on with. */
void page_label(page *self, const char *label);
/* A label, and the value's lines as they are in a column beside it. Nothing for a NULL or empty value. */
void page_field(page *self, const char *label, ink tone, const char *value);
/* As page_field, but breaks long lines at spaces. */
void page_paragraph(page *self, const char *label, const char *value);
/* As page_paragraph, and frees the value. */
void page_take_paragraph(page *self, const char *label, char *value);
/* Writes the page, and releases it. */
void page_print(page *self, FILE *out);
ink ink_of(verdict outcome);

#endif
