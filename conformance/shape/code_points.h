/* The characters of valid UTF-8, which JSON Schema counts and matches. */
#ifndef SHAPE_CODE_POINTS_H
#define SHAPE_CODE_POINTS_H

#include "support/text.h"

#include <stdint.h>

enum { LAST_CODE_POINT = 0x10FFFF };

/* Moves past the character that it returns. */
static inline uint32_t code_point_take(const char **cursor) {
    uint32_t code = (unsigned char)*(*cursor)++;
    int following = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0);
    code &= following > 0 ? 0x3FU >> following : 0x7F;
    while (following-- > 0) {
        code = code << 6 | (*(*cursor)++ & 0x3F);
    }
    return code;
}

static inline size_t code_point_count(const char *string) {
    size_t count = 0;
    for (; *string != '\0'; string++) {
        count += (*string & 0xC0) != 0x80;
    }
    return count;
}

static inline void code_point_add(text *out, uint32_t code) {
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4] = {
        (unsigned char)((following > 0 ? 0xFF80U >> following : 0) | code >> 6 * following)};
    for (int i = 1; i <= following; i++) {
        bytes[i] = (unsigned char)(0x80 | (code >> 6 * (following - i) & 0x3F));
    }
    text_add(out, bytes, (size_t)following + 1);
}

#endif
