/* A growable run of bytes. Zeroed, it is empty. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index, first_index)                                                               \
    __attribute__((format(PRINTF_STYLE, format_index, first_index)))

typedef struct {
    char *bytes; /* NULL until something is added; then always followed by a NUL */
    size_t length, capacity;
} text;

void text_add(text *out, const void *bytes, size_t length);
void text_add_string(text *out, const char *string);
PRINTF_LIKE(2, 3) void text_printf(text *out, const char *format, ...);
PRINTF_LIKE(2, 0) void text_vprintf(text *out, const char *format, va_list arguments);
/* Adds visible UTF-8 characters as they are, and \xNN for the rest. */
void text_add_escaped(text *out, const char *bytes, size_t length);
/* The same for bytes from the wire or from a relay, so secrets are hidden. Past about `limit` bytes of input,
 * whole characters in the middle are left out, and their bytes counted. */
void text_add_printable(text *out, const char *bytes, size_t length, size_t limit);
/* Two hex digits for each byte. */
void text_add_hex(text *out, const char *bytes, size_t length);
/* Adds a space and the word, quoted for the shell if it needs to be. */
void text_add_shell_word(text *out, const char *word);
/* Never NULL. */
const char *text_string(const text *from);
void text_clear(text *out);
void text_free(text *out);

/* Adds to `cause`, and returns false. */
PRINTF_LIKE(2, 3) bool refuse(text *cause, const char *format, ...);

/* A new string; the caller frees it. */
PRINTF_LIKE(1, 2) char *string_printf(const char *format, ...);

#endif
