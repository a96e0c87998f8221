#include "report/shared/page.h"

#include "support/clean_text.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { LABEL_WIDTH = 9, PARAGRAPH_WIDTH = 98 };

bool stream_is_terminal(FILE *out) {
    const char *kind = getenv("TERM");
    return uv_guess_handle(fileno(out)) == UV_TTY && (kind == NULL || strcmp(kind, "dumb") != 0);
}

page page_for(FILE *out) {
    const char *no_colour = getenv("NO_COLOR");
    return (page){.colour = stream_is_terminal(out) && (no_colour == NULL || *no_colour == '\0')};
}

void page_printf(page *self, ink tone, const char *format, ...) {
    static const char *const CODES[] = {[INK_BOLD] = "\033[1m",
                                        [INK_FAINT] = "\033[2m",
                                        [INK_RED] = "\033[31m",
                                        [INK_YELLOW] = "\033[33m",
                                        [INK_GREEN] = "\033[32m"};
    text raw = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);

    bool inked = self->colour && tone != INK_PLAIN;
    text_add_string(&self->content, inked ? CODES[tone] : "");
    text_add_clean(&self->content, text_string(&raw));
    text_add_string(&self->content, inked ? "\033[0m" : "");
    text_free(&raw);
}

/* How much of `rest` goes on one line. A word wider than the line stays whole. */
static size_t line_length(const char *rest, bool wrap) {
    size_t length = strcspn(rest, "\n");
    if (!wrap || length <= PARAGRAPH_WIDTH) {
        return length;
    }
    for (length = PARAGRAPH_WIDTH + 1; length-- > 0;) {
        if (rest[length] == ' ') {
            return length;
        }
    }
    return strcspn(rest, " \n");
}

void page_label(page *self, const char *label) {
    page_printf(self, INK_FAINT, "  %-*s ", LABEL_WIDTH, label);
}

static void add_column(page *self, const char *label, ink tone, const char *value, bool wrap) {
    for (const char *rest = value; rest != NULL && *rest != '\0'; label = "") {
        size_t length = line_length(rest, wrap);
        page_label(self, label);
        page_printf(self, tone, "%.*s", (int)length, rest);
        page_printf(self, INK_PLAIN, "\n");
        rest += length + (rest[length] != '\0');
    }
}

void page_field(page *self, const char *label, ink tone, const char *value) {
    add_column(self, label, tone, value, false);
}

void page_paragraph(page *self, const char *label, const char *value) {
    add_column(self, label, INK_PLAIN, value, true);
}

void page_take_paragraph(page *self, const char *label, char *value) {
    page_paragraph(self, label, value);
    free(value);
}

void page_print(page *self, FILE *out) {
    fputs(text_string(&self->content), out);
    text_free(&self->content);
}

ink ink_of(verdict outcome) {
    static const ink INKS[] = {[VERDICT_PASS] = INK_GREEN,
                               [VERDICT_WARN] = INK_YELLOW,
                               [VERDICT_FAIL] = INK_RED,
                               [VERDICT_SKIP] = INK_FAINT};
    return INKS[outcome];
}
