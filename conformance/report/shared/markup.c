#include "report/shared/markup.h"

#include "support/clean_text.h"

#include <string.h>

void write_escaped(FILE *out, const char *string, const char *specials, escape_form form) {
    text clean = {0};
    text_add_clean(&clean, string);
    for (const char *next = text_string(&clean); *next != '\0'; next++) {
        if (strchr(specials, *next) != NULL) {
            fprintf(out, form == ESCAPE_AS_ENTITY ? "&#%d;" : "%%%02X", *next);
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
            write_escaped(out, va_arg(arguments, const char *), "<>&\"", ESCAPE_AS_ENTITY);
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
