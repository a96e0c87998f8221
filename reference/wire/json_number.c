/* JSON's numbers, and the near misses that lenient parsers take for numbers. */
#include "decimal.h"
#include "json_reader.h"

#include <limits.h>
#include <math.h>

/* No text has the digits to make up for a larger one. */
#define HUGE_EXPONENT 1000000000000LL

/* Returns the end of the digits, and appends them to *value, which may wrap around. */
static inline const unsigned char *append_digits(const unsigned char *at, const unsigned char *end,
                                                 uint64_t *value) {
    for (uint64_t digit; at < end && (digit = *at - (uint64_t)'0') < 10; at++) {
        *value = *value * 10 + digit;
    }
    return at;
}

/* What follows the `e`. */
static bool read_exponent(json_reader *reader, long long *exponent) {
    bool negative = !reader_take(reader, "+") && reader_take(reader, "-");
    const unsigned char *from = reader->at;
    long long size = 0;
    for (int c; (c = reader_peek(reader)) >= '0' && c <= '9'; reader->at++) {
        size = size < HUGE_EXPONENT ? size * 10 + (c - '0') : size;
    }
    *exponent = negative ? -size : size;
    return reader->at > from || reader_fail(reader, "expected the digits of an exponent");
}

/* `valueint` is cut to a whole number and to the range of an int, as in cJSON. */
static void set_number(json_node *node, double value, unsigned spelling) {
    node->item.type = cJSON_Number;
    node->item.valuedouble = value;
    node->item.valueint = value >= INT_MAX ? INT_MAX : value <= INT_MIN ? INT_MIN : (int)value;
    node->spelling = spelling;
}

/* What is left when no digits came: NaN, Infinity, or no value at all. */
static bool read_word(json_reader *reader, json_node *node) {
    const unsigned char *from = reader->at;
    if (!reader_take(reader, "NaN") && !reader_take(reader, "Infinity") &&
        !reader_take(reader, "-Infinity")) {
        return reader_fail(reader, "expected a value");
    }
    reader_remark(reader, COPROTO_JSON_NON_FINITE, from, "a bare NaN or Infinity");
    set_number(node, *from == '-' ? -INFINITY : INFINITY, COPROTO_SPELLED_AS_WORD);
    return true;
}

bool coproto_json_read_number(json_reader *reader, json_node *node) {
    const unsigned char *from = reader->at, *end = reader->end;
    int first = reader_peek(reader);
    /* Signs come at random, so they are handled by arithmetic, which costs less than a branch. */
    int minus = first == '-', plus = first == '+';
    decimal number = {.digits = from + minus + plus};
    const unsigned char *at = append_digits(number.digits, end, &number.as_integer);
    number.whole = (size_t)(at - number.digits);
    bool allowed = !plus && (number.whole == 1 || (number.whole > 1 && *number.digits != '0'));
    unsigned spelling = 0;
    if (at < end && *at == '.') {
        const unsigned char *fraction = at + 1;
        at = append_digits(fraction, end, &number.as_integer);
        number.places = (size_t)(at - fraction);
        allowed = allowed && number.places > 0;
        spelling = COPROTO_SPELLED_AS_FLOAT;
    }
    if (number.whole + number.places == 0) {
        return read_word(reader, node);
    }
    reader->at = at;
    if (reader_take(reader, "e") || reader_take(reader, "E")) {
        if (!read_exponent(reader, &number.exponent)) {
            return false;
        }
        spelling = COPROTO_SPELLED_AS_FLOAT;
    }
    if (!allowed) {
        reader_remark(reader, COPROTO_JSON_NEAR, from, "a number in a spelling that JSON does not allow");
    }
    if (reader->at - from > COPROTO_JSON_PORTABLE_NUMBER) {
        spelling |= COPROTO_SPELLED_LONG;
    }
    set_number(node, decimal_value(number) * (1 - 2 * minus), spelling);
    return true;
}
