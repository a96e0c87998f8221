#include "support/characters.h"

#include "support/memory.h"

#include <stdint.h>

enum { LONGEST_CHARACTER = 4 };

/* In order: Unicode's controls, default ignorable code points, separators but the space, annotation marks,
 * and the two code points that XML forbids. */
static const struct {
    uint32_t first, last;
} UNSEEN[] = {{0x0000, 0x001F},   {0x007F, 0x00A0},  {0x00AD, 0x00AD}, {0x034F, 0x034F}, {0x061C, 0x061C},
              {0x115F, 0x1160},   {0x1680, 0x1680},  {0x17B4, 0x17B5}, {0x180B, 0x180F}, {0x2000, 0x200F},
              {0x2028, 0x202F},   {0x205F, 0x206F},  {0x3000, 0x3000}, {0x3164, 0x3164}, {0xFE00, 0xFE0F},
              {0xFEFF, 0xFEFF},   {0xFFA0, 0xFFA0},  {0xFFF0, 0xFFFB}, {0xFFFE, 0xFFFF}, {0x1BCA0, 0x1BCA3},
              {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF}};

/* Returns the first character's length, or 0 if it is not valid. */
static size_t decode(const char *bytes, size_t available, uint32_t *point) {
    static const uint32_t LEAST_OF_LENGTH[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned lead = (unsigned char)bytes[0];
    size_t length = 0;
    while ((lead & (0x80U >> length)) != 0) {
        length++;
    }
    *point = lead & (0x7FU >> length);
    if (length == 0) {
        return 1;
    }
    if (length == 1 || length > LONGEST_CHARACTER || length > available) {
        return 0;
    }
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        *point = *point << 6 | ((unsigned char)bytes[i] & 0x3FU);
    }
    bool is_surrogate = *point >= 0xD800 && *point <= 0xDFFF;
    return *point >= LEAST_OF_LENGTH[length] && *point <= 0x10FFFF && !is_surrogate ? length : 0;
}

bool characters_are_text(const char *bytes, size_t length) {
    for (size_t at = 0, taken; at < length; at += taken) {
        uint32_t point = 0;
        taken = decode(bytes + at, length - at, &point);
        if (taken == 0 || point == 0) {
            return false;
        }
    }
    return true;
}

size_t visible_character_length(const char *bytes, size_t length) {
    uint32_t point = 0;
    size_t taken = length > 0 ? decode(bytes, length, &point) : 0;
    for (size_t i = 0; i < COUNT_OF(UNSEEN) && UNSEEN[i].first <= point; i++) {
        if (point <= UNSEEN[i].last) {
            return 0;
        }
    }
    return taken;
}

size_t character_start(const char *bytes, size_t length, size_t at) {
    uint32_t point = 0;
    for (size_t back = 1; at < length && back <= at && back < LONGEST_CHARACTER; back++) {
        if (decode(bytes + at - back, length - at + back, &point) > back) {
            return at - back;
        }
    }
    return at;
}
