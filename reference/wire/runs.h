/* Skips runs of ordinary bytes, eight at a time. Most of a packet is such runs. */
#ifndef COPROTO_WIRE_RUNS_H
#define COPROTO_WIRE_RUNS_H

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

/* In `stops`, a byte's top bit says that the run ends there. A borrow or carry may set it wrongly,
 * but only in bytes after a true stop. */
static inline int run_length(uint64_t stops) {
    stops &= EACH_BYTE(0x80);
    return stops == 0 ? 8 : __builtin_ctzll(stops) / 8;
}

/* Printable ASCII, but for the quote and the backslash. */
static inline const unsigned char *skip_plain_characters(const unsigned char *at, const unsigned char *end) {
    for (int length = 8; length == 8; at += length) {
        uint64_t word = load_word(at, end);
        uint64_t controls = word - EACH_BYTE(' ');
        uint64_t quotes = (word ^ EACH_BYTE('"')) - EACH_BYTE(1);
        uint64_t backslashes = (word ^ EACH_BYTE('\\')) - EACH_BYTE(1);
        length = run_length(word | controls | quotes | backslashes);
    }
    return at;
}

static inline const unsigned char *skip_decimal_digits(const unsigned char *at, const unsigned char *end) {
    for (int length = 8; length == 8; at += length) {
        uint64_t word = load_word(at, end);
        length = run_length((word - EACH_BYTE('0')) | (word + EACH_BYTE(0x7F - '9')));
    }
    return at;
}

#endif
