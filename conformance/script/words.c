#include "script/words.h"

#include <ctype.h>
#include <string.h>

span span_of(const char *string) {
    return (span){string, strlen(string)};
}

span span_between(const char *start, const char *end) {
    return (span){start, (size_t)(end - start)};
}

bool span_is(span part, const char *string) {
    return strncmp(part.start, string, part.length) == 0 && string[part.length] == '\0';
}

bool has_suffix(const char *string, const char *suffix) {
    size_t length = strlen(string);
    return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

span name_at(const char *start) {
    const char *end = start;
    while (isalnum((unsigned char)*end) || *end == '_') {
        end++;
    }
    return span_between(start, end);
}

const char *variable_at(const char *dollar, span *name) {
    bool braced = dollar[1] == '{';
    *name = name_at(dollar + (braced ? 2 : 1));
    const char *end = name->start + name->length;
    if (name->length == 0 || (braced && *end != '}')) {
        return NULL;
    }
    return braced ? end + 1 : end;
}
