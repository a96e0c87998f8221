/* JSON's strings. Most are plain ASCII, and need no decoding. */
#ifndef COPROTO_WIRE_JSON_STRING_H
#define COPROTO_WIRE_JSON_STRING_H

#include "json_reader.h"

#include <stdint.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The next eight bytes, the first one lowest, with zeros past the end. Compilers make it one load. */
static inline uint64_t load_word(const unsigned char *at, const unsigned char *end) {
    if (end - at >= 8) {
        return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
               (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
    }
    uint64_t word = 0;
    while (end > at) {
        word = word << 8 | *--end;
    }
    return word;
}

/* Skips printable ASCII, but for the quote and the backslash, eight bytes at a time. */
static inline const unsigned char *skip_plain_characters(const unsigned char *at, const unsigned char *end) {
    for (;; at += 8) {
        uint64_t word = load_word(at, end);
        uint64_t controls = word - EACH_BYTE(' ');
        uint64_t quotes = (word ^ EACH_BYTE('"')) - EACH_BYTE(1);
        uint64_t backslashes = (word ^ EACH_BYTE('\\')) - EACH_BYTE(1);
        /* A borrow may set a byte's top bit wrongly, but only after a true stop. */
        uint64_t stops = (word | controls | quotes | backslashes) & EACH_BYTE(0x80);
        if (stops != 0) {
            /* The lowest stop shifts its own place into the top byte. */
            return at + (((stops & (0 - stops)) >> 7) * UINT64_C(0x0001020304050607) >> 56);
        }
    }
}

/* Reads any string, from its opening quote. Returns NULL if it is cut off or memory runs out. */
char *coproto_json_decode_string(json_reader *reader);

/* The same, faster. */
static inline char *read_string(json_reader *reader) {
    const unsigned char *first = reader->at + 1, *stop = skip_plain_characters(first, reader->end);
    if (stop == reader->end || *stop != '"') {
        return coproto_json_decode_string(reader);
    }
    reader->at = stop + 1;
    size_t length = (size_t)(stop - first);
    char *string;
    if (reader->text_copy != NULL) {
        string = reader->text_copy + (first - reader->start);
    } else if ((string = reader_allocate(reader, length + 1)) != NULL) {
        memcpy(string, first, length);
    } else {
        return NULL;
    }
    string[length] = '\0';
    return string;
}

#endif
