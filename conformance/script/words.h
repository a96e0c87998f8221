/* Small helpers that the parts of the reader share. */
#ifndef SCRIPT_WORDS_H
#define SCRIPT_WORDS_H

#include "support/text.h"

#include <stdbool.h>

/* A part of a NUL-terminated string. */
typedef struct {
    const char *start;
    size_t length;
} span;

/* The arguments for "%.*s". */
#define SPAN_ARGUMENTS(part) (int)(part).length, (part).start

span span_of(const char *string);
span span_between(const char *start, const char *end);
bool span_is(span part, const char *string);
bool has_suffix(const char *string, const char *suffix);

/* The letters, digits and underscores at `start`. */
span name_at(const char *start);
/* Reads the `$name` or `${name}` at `dollar`, and returns its end. NULL if it is neither. */
const char *variable_at(const char *dollar, span *name);

#endif
