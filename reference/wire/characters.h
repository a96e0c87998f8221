/* Characters, without the locale. */
#ifndef COPROTO_WIRE_CHARACTERS_H
#define COPROTO_WIRE_CHARACTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* -1 if it is no ASCII hex digit. */
static inline int hex_value(uint32_t c) {
    if (c - '0' < 10) {
        return (int)(c - '0');
    }
    uint32_t letter = (c | 0x20) - 'a';
    return letter < 6 ? (int)letter + 10 : -1;
}

static inline bool is_surrogate(uint32_t code) {
    return code >= 0xD800 && code <= 0xDFFF;
}

/* The length of the character at `bytes`, or 0 if it is not valid UTF-8. `available` is not 0. */
static inline size_t utf8_decode(const unsigned char *bytes, size_t available, uint32_t *code) {
    static const uint32_t LEAST[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    *code = bytes[0];
    if (*code < 0x80) {
        return 1;
    }
    size_t length = *code >= 0xF0 ? 4 : *code >= 0xE0 ? 3 : 2;
    if (*code < 0xC0 || length > available) {
        return 0;
    }
    *code &= 0xFFu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (bytes[i] & 0x3Fu);
    }
    return *code < LEAST[length] || *code > 0x10FFFF || is_surrogate(*code) ? 0 : length;
}

/* Most unequal names differ in the first byte, which saves the call. */
static inline bool same_name(const char *a, const char *b) {
    return *a == *b && strcmp(a, b) == 0;
}

#endif
