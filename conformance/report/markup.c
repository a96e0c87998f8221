#include "report/markup.h"

#include "support/clean_text.h"

#include <string.h>

static void write_escaped(FILE *out, const char *string, bool with_code) {
    text clean = {0};
    text_add_clean(&clean, string);
    bool in_code = false;
    for (const char *next = text_string(&clean); *next != '\0'; next++) {
        if (with_code && *next == '`' && (in_code || strchr(next + 1, '`') != NULL)) {
            fputs(in_code ? "</code>" : "<code>", out);
            in_code = !in_code;
        } else if (strchr("<>&\"", *next) != NULL) {
            fprintf(out, "&#%d;", *next);
        } else {
            fputc(*next, out);
        }
    }
    text_free(&clean);
}

void markup(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *next = format; *next != '\0'; next++) {
        if (*next != '%' || *++next == '%') {
            fputc(*next, out);
        } else if (*next == 's') {
            write_escaped(out, va_arg(arguments, const char *), false);
        } else if (*next == 'z') {
            fprintf(out, "%zu", va_arg(arguments, size_t));
            next += strlen("u");
        } else {
            fprintf(out, "%.*f", next[1] - '0', va_arg(arguments, double));
            next += strlen("Nf");
        }
    }
    va_end(arguments);
}

void markup_rule_text(FILE *out, const char *markdown) {
    write_escaped(out, markdown, true);
}
