/* FormID strings: the proper spellings, and the loose ones that some languages' hex parsers take. */
#include "characters.h"
#include "reading.h"

enum { FORM_ID_DIGITS = 8, FULL_WIDTH_FIRST = 0xFF01, FULL_WIDTH_LAST = 0xFF5E };

/* The zero of each run of ten decimal digits beyond ASCII, as of Unicode 14. */
static const uint32_t ZEROS[] = {
    0x660,   0x6F0,   0x7C0,   0x966,   0x9E6,   0xA66,   0xAE6,   0xB66,   0xBE6,   0xC66,   0xCE6,
    0xD66,   0xDE6,   0xE50,   0xED0,   0xF20,   0x1040,  0x1090,  0x17E0,  0x1810,  0x1946,  0x19D0,
    0x1A80,  0x1A90,  0x1B50,  0x1BB0,  0x1C40,  0x1C50,  0xA620,  0xA8D0,  0xA900,  0xA9D0,  0xA9F0,
    0xAA50,  0xABF0,  0xFF10,  0x104A0, 0x10D30, 0x11066, 0x110F0, 0x11136, 0x111D0, 0x112F0, 0x11450,
    0x114D0, 0x11650, 0x116C0, 0x11730, 0x118E0, 0x11950, 0x11C50, 0x11D50, 0x11DA0, 0x16A60, 0x16AC0,
    0x16B50, 0x1D7CE, 0x1D7D8, 0x1D7E2, 0x1D7EC, 0x1D7F6, 0x1E140, 0x1E2F0, 0x1E950, 0x1FBF0};

/* White space and underscores, wherever they stand. */
static bool is_filler(uint32_t code) {
    static const uint32_t RANGES[][2] = {{'\t', '\r'},     {0x1C, ' '},      {'_', '_'},
                                         {0x85, 0x85},     {0xA0, 0xA0},     {0x1680, 0x1680},
                                         {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F},
                                         {0x205F, 0x205F}, {0x3000, 0x3000}};
    for (size_t i = 0; i < sizeof RANGES / sizeof *RANGES; i++) {
        if (code >= RANGES[i][0] && code <= RANGES[i][1]) {
            return true;
        }
    }
    return false;
}

static uint32_t to_ascii(uint32_t code) {
    if (code >= FULL_WIDTH_FIRST && code <= FULL_WIDTH_LAST) {
        return code - FULL_WIDTH_FIRST + '!';
    }
    for (size_t i = 0; i < sizeof ZEROS / sizeof *ZEROS && ZEROS[i] <= code; i++) {
        if (code - ZEROS[i] < 10) {
            return code - ZEROS[i] + '0';
        }
    }
    return code;
}

/* The next character that counts, or 0 at the end. The tree's strings are valid UTF-8. */
static uint32_t next_character(const char **text) {
    uint32_t code;
    do {
        if (**text == '\0') {
            return 0;
        }
        *text += utf8_decode((const unsigned char *)*text, SIZE_MAX, &code);
    } while (is_filler(code));
    return to_ascii(code);
}

static bool take_prefix(const char **text, const char *prefix) {
    const char *rest = *text;
    for (; *prefix != '\0'; prefix++) {
        if (next_character(&rest) != (uint32_t)*prefix) {
            return false;
        }
    }
    *text = rest;
    return true;
}

static reading read_loosely(const char *text) {
    bool negative = !take_prefix(&text, "+") && take_prefix(&text, "-");
    if (!take_prefix(&text, "0x")) {
        take_prefix(&text, "0X");
    }
    double value = 0;
    uint32_t code = next_character(&text);
    do {
        int digit = hex_value(code);
        if (digit < 0) {
            return unreadable(COPROTO_FORM_NOT_HEX);
        }
        value = value * 16 + digit;
    } while ((code = next_character(&text)) != 0);
    bool wide = value > (negative ? 0 : UINT32_MAX);
    return wide ? unreadable(COPROTO_FORM_WIDE_STRING) : readable(COPROTO_FORM_LOOSE, value);
}

reading coproto_read_form_id(const char *text) {
    uint32_t value = 0;
    bool lower_case = false;
    size_t count = 0;
    for (; text[count] != '\0'; count++) {
        int digit = hex_value((unsigned char)text[count]);
        if (digit < 0 || count == FORM_ID_DIGITS) {
            return read_loosely(text);
        }
        value = value << 4 | (uint32_t)digit;
        lower_case |= text[count] >= 'a';
    }
    if (count == 0) {
        return unreadable(COPROTO_FORM_EMPTY);
    }
    if (count < FORM_ID_DIGITS) {
        return readable(COPROTO_FORM_SHORT, value);
    }
    return readable(lower_case ? COPROTO_FORM_LOWER_CASE : COPROTO_FORM_PLAIN, value);
}
