#include "support/clean_text.h"

#include <stdbool.h>
#include <stdint.h>

static bool is_harmless(uint32_t point) {
    bool control = (point < 0x20 && point != '\n') || (point >= 0x7F && point < 0xA0);
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return !control && !surrogate && point != 0xFFFE && point != 0xFFFF && point <= 0x10FFFF;
}

/* The length of the character at `bytes`, or 0 if its first byte has to be escaped. */
static size_t harmless_length(const unsigned char *bytes) {
    static const uint32_t LEAST_OF_LENGTH[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = 0;
    while ((bytes[0] & (0x80U >> length)) != 0) {
        length++;
    }
    if (length == 0) {
        return is_harmless(bytes[0]) ? 1 : 0;
    }
    if (length == 1 || length > 4) {
        return 0;
    }
    uint32_t point = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    return point >= LEAST_OF_LENGTH[length] && is_harmless(point) ? length : 0;
}

void text_add_clean(text *out, const char *string) {
    const unsigned char *next = (const unsigned char *)(string != NULL ? string : "");
    while (*next != '\0') {
        size_t length = harmless_length(next);
        if (length > 0) {
            text_add(out, next, length);
            next += length;
        } else {
            text_printf(out, "\\x%02x", *next++);
        }
    }
}
