#include "parser/mutation.h"

#include "mutator/mutator.h"
#include "mutator/values.h"

#include <ctype.h>
#include <string.h>

enum { ROOM = 2048 };

void text_splice(text *line, size_t start, size_t length, const char *bytes, size_t count) {
    text changed = {0};
    text_add(&changed, line->bytes, start);
    text_add(&changed, bytes, count);
    text_add(&changed, line->bytes + start + length, line->length - start - length);
    text_free(line);
    *line = changed;
}

static void change_member(text *line, random_source *source) {
    uint8_t bytes[ROOM];
    size_t length = 0;
    if (line->length <= ROOM) {
        memcpy(bytes, line->bytes, line->length);
        length = mutate_lines(bytes, line->length, ROOM, random_below(source, SIZE_MAX));
    }
    text_splice(line, 0, length > 0 ? line->length : 0, (const char *)bytes, length);
}

/* Whatever the member is, so that declared ones get their turn. */
static void change_value(text *line, random_source *source) {
    size_t from = random_below(source, line->length + 1);
    const char *colon = memchr(line->bytes + from, ':', line->length - from);
    if (colon != NULL) {
        text value = {0};
        values_add_anything(&value, source);
        const char *end = mutator_member_end(colon + 1, line->bytes + line->length);
        text_splice(line, (size_t)(colon + 1 - line->bytes), (size_t)(end - colon - 1), value.bytes,
                    value.length);
        text_free(&value);
    }
}

static void respell(text *line, random_source *source) {
    static const char *const AFTER_DIGITS[] = {".0", "e0", "E+0", "e-00", "0", "e1"};
    size_t at = random_below(source, line->length + 1);
    unsigned char byte = (unsigned char)line->bytes[at];
    text added = {0};
    if (isalpha(byte)) {
        text_printf(&added, random_one_in(source, 2) ? "\\u%04x" : "\\u%04X", byte);
    } else if (at < line->length) {
        text_add(&added, &byte, 1);
        text_add_string(&added, isdigit(byte)              ? RANDOM_OF(source, AFTER_DIGITS)
                                : random_one_in(source, 2) ? " "
                                                           : "\t");
    }
    text_splice(line, at, at < line->length, added.bytes, added.length);
    text_free(&added);
}

static void insert_token(text *line, random_source *source) {
    static const char *const TOKENS[] = {"\"",
                                         "\\",
                                         "{",
                                         "}",
                                         "[",
                                         "]",
                                         ",",
                                         ":",
                                         "-",
                                         "+",
                                         ".",
                                         "0",
                                         "e",
                                         "_",
                                         "0x",
                                         "'",
                                         "\r",
                                         "\f",
                                         "/**/",
                                         "//",
                                         "null",
                                         "NaN",
                                         "\\n",
                                         "\\u0000",
                                         "\\ud800",
                                         "\xc3\xa9",
                                         "\xc2\xa0",
                                         "\xd9\xa1",
                                         "\xef\xbb\xbf",
                                         "\xed\xa0\x80",
                                         "\xc0\xaf",
                                         "\xf0\x9f\x98\x80"};
    const char *token = RANDOM_OF(source, TOKENS);
    text_splice(line, random_below(source, line->length + 1), 0, token, strlen(token));
}

static void change_bytes(text *line, random_source *source) {
    size_t at = random_below(source, line->length + 1);
    size_t length = random_below(source, random_one_in(source, 8) ? line->length + 1 : 3);
    char byte = (char)random_below(source, 256);
    text_splice(line, at, length < line->length - at ? length : line->length - at, &byte,
                random_below(source, 2));
}

void mutation_apply(text *line, random_source *source) {
    static void (*const WAYS[])(text *, random_source *) = {change_member, change_member, change_member,
                                                            change_value,  respell,       respell,
                                                            insert_token,  change_bytes};
    RANDOM_OF(source, WAYS)(line, source);
}
