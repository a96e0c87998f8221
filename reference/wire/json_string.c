/* Decodes a string's escapes and checks its UTF-8. */
#include "json_string.h"

#include "characters.h"

/* What a C string in UTF-8 can't hold is decoded as this plus its value, so that it cuts no name short. */
enum { FIRST_STAND_IN = 0x100000 };

typedef struct {
    char *bytes; /* NULL while the string is only measured */
    size_t length;
} decoded;

static void put_bytes(decoded *to, const unsigned char *bytes, size_t length) {
    if (to->bytes != NULL) {
        memcpy(to->bytes + to->length, bytes, length);
    }
    to->length += length;
}

static void put_character(decoded *to, uint32_t code) {
    static const unsigned char LEADS[] = {[1] = 0, [2] = 0xC0, [3] = 0xE0, [4] = 0xF0};
    unsigned char bytes[4];
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6) {
        bytes[i] = (unsigned char)(0x80 | (code & 0x3F));
    }
    bytes[0] = (unsigned char)(LEADS[length] | code);
    put_bytes(to, bytes, length);
}

/* Takes \uXXXX, if that comes next and its value is from `least` to `most`. */
static bool take_unit(json_reader *reader, uint32_t least, uint32_t most, uint32_t *unit) {
    enum { LENGTH = 6 };
    if (reader->end - reader->at < LENGTH || memcmp(reader->at, "\\u", 2) != 0) {
        return false;
    }
    uint32_t value = 0;
    for (int i = 2; i < LENGTH; i++) {
        int digit = hex_value(reader->at[i]);
        if (digit < 0) {
            return false;
        }
        value = value << 4 | (uint32_t)digit;
    }
    if (value < least || value > most) {
        return false;
    }
    *unit = value;
    reader->at += LENGTH;
    return true;
}

/* The backslash of a bad escape stands for itself. */
static uint32_t read_letter_escape(json_reader *reader) {
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    const unsigned char *from = reader->at++;
    const char *letter = memchr(LETTERS, reader_peek(reader), sizeof LETTERS - 1);
    if (letter == NULL) {
        reader_remark(reader, COPROTO_JSON_NEAR, from, "a bad escape");
        return '\\';
    }
    reader->at++;
    return (uint32_t)MEANINGS[letter - LETTERS];
}

static uint32_t read_escape(json_reader *reader) {
    const unsigned char *from = reader->at;
    uint32_t unit, low;
    if (!take_unit(reader, 0, 0xFFFF, &unit)) {
        return read_letter_escape(reader);
    }
    if (unit != 0 && !is_surrogate(unit)) {
        return unit;
    }
    if (unit != 0 && unit < 0xDC00 && take_unit(reader, 0xDC00, 0xDFFF, &low)) {
        return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
    }
    reader_remark(reader, COPROTO_JSON_UNPORTABLE, from,
                  unit != 0 ? "a lone surrogate escape" : "a \\u0000 escape");
    return FIRST_STAND_IN + unit;
}

/* A control character, or one beyond ASCII. */
static uint32_t read_raw_character(json_reader *reader) {
    uint32_t code;
    size_t length = utf8_decode(reader->at, (size_t)(reader->end - reader->at), &code);
    if (length == 0) {
        reader_remark(reader, COPROTO_JSON_NEAR, reader->at, "invalid UTF-8");
        return FIRST_STAND_IN + (uint32_t)*reader->at++;
    }
    if (code < ' ') {
        reader_remark(reader, COPROTO_JSON_NEAR, reader->at, "a raw control character in a string");
    }
    reader->at += length;
    return code != 0 ? code : FIRST_STAND_IN;
}

/* Goes on to the closing quote. Returns false if there is none. */
static bool decode(json_reader *reader, decoded *to) {
    for (;;) {
        const unsigned char *from = reader->at;
        reader->at = skip_plain_characters(from, reader->end);
        put_bytes(to, from, (size_t)(reader->at - from));
        int c = reader_peek(reader);
        if (c == '"' || c == END_OF_TEXT) {
            return c == '"';
        }
        put_character(to, c == '\\' ? read_escape(reader) : read_raw_character(reader));
    }
}

char *coproto_json_decode_string(json_reader *reader) {
    const unsigned char *first = ++reader->at;
    decoded measured = {0};
    if (!decode(reader, &measured)) {
        reader_fail(reader, NULL);
        return NULL;
    }
    decoded string = {.bytes = reader_allocate(reader, measured.length + 1)};
    if (string.bytes != NULL) {
        reader->at = first;
        decode(reader, &string);
        string.bytes[string.length] = '\0';
        reader->at++;
    }
    return string.bytes;
}
