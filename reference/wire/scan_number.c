/* JSON's numbers, and the near misses that lenient parsers take for numbers. */
#include "runs.h"
#include "scan.h"

#include <stdio.h>

/* Far more than a double holds, and with sign and exponent still short enough for cJSON. */
enum { KEPT_DIGITS = 40 };

#define HUGE_EXPONENT 1000000000000LL

typedef struct {
    bool negative, sloppy;
    unsigned spelling;
    const unsigned char *digits, *digits_end; /* with the point, without the exponent */
    long long exponent;
} number;

static inline size_t skip_digits(scanner *scan) {
    const unsigned char *from = scan->at;
    scan->at = skip_decimal_digits(from, scan->end);
    return (size_t)(scan->at - from);
}

static bool scan_mantissa(scanner *scan, number *found) {
    found->digits = scan->at;
    size_t whole = skip_digits(scan), fraction = 0;
    found->sloppy |= whole == 0 || (whole > 1 && *found->digits == '0');
    if (scan_take(scan, ".")) {
        fraction = skip_digits(scan);
        found->sloppy |= fraction == 0;
        found->spelling |= COPROTO_SPELLED_AS_FLOAT;
    }
    found->digits_end = scan->at;
    return whole + fraction > 0;
}

static bool scan_exponent(scanner *scan, number *found) {
    if (!scan_take(scan, "e") && !scan_take(scan, "E")) {
        return true;
    }
    found->spelling |= COPROTO_SPELLED_AS_FLOAT;
    bool negative = !scan_take(scan, "+") && scan_take(scan, "-");
    const unsigned char *digit = scan->at;
    size_t count = skip_digits(scan);
    long long size = 0;
    for (; digit < scan->at && size < HUGE_EXPONENT; digit++) {
        size = size * 10 + (*digit - '0');
    }
    found->exponent = negative ? -size : size;
    return count > 0;
}

/* Writes the number as its leading digits and an exponent. */
static void emit_shortened(scanner *scan, const number *found) {
    char digits[KEPT_DIGITS + 1] = "0";
    size_t kept = 0;
    long long exponent = found->exponent;
    bool in_fraction = false;
    for (const unsigned char *at = found->digits; at < found->digits_end; at++) {
        if (*at == '.') {
            in_fraction = true;
            continue;
        }
        exponent -= in_fraction;
        if (kept == KEPT_DIGITS) {
            exponent++;
        } else if (kept > 0 || *at != '0') {
            digits[kept++] = (char)*at;
        }
    }
    char text[COPROTO_JSON_PORTABLE_NUMBER + 1];
    int length = snprintf(text, sizeof text, "%s%se%lld", found->negative ? "-" : "", digits, exponent);
    scan_emit(scan, text, (size_t)length);
}

/* cJSON takes any sloppy number that is short enough and starts with a digit or a minus. */
static void emit_number(scanner *scan, const number *found, const unsigned char *from) {
    bool bad_start = *from == '+' || *from == '.';
    if (scan->at - from + bad_start > COPROTO_JSON_PORTABLE_NUMBER) {
        emit_shortened(scan, found);
        return;
    }
    scan_emit(scan, "0", bad_start);
    scan_emit_since(scan, from + (*from == '+'));
}

static void keep_spelling(scanner *scan, unsigned spelling) {
    if (scan_is_kept(scan)) {
        *scan->spellings++ = (unsigned char)spelling;
    }
}

/* What is left when no digits came: NaN, Infinity, or no value at all. */
static bool scan_word(scanner *scan) {
    const unsigned char *from = scan->at;
    if (!scan_take(scan, "NaN") && !scan_take(scan, "Infinity") && !scan_take(scan, "-Infinity")) {
        return scan_fail(scan, "expected a value");
    }
    scan_repair(scan, COPROTO_JSON_NON_FINITE, from, "a bare NaN or Infinity");
    const char *infinite = *from == '-' ? "-1e999" : "1e999";
    scan_emit(scan, infinite, strlen(infinite));
    keep_spelling(scan, COPROTO_SPELLED_AS_WORD);
    return true;
}

bool coproto_scan_number(scanner *scan) {
    const unsigned char *from = scan->at;
    number found = {.negative = scan_take(scan, "-")};
    found.sloppy = !found.negative && scan_take(scan, "+");
    if (!scan_mantissa(scan, &found)) {
        scan->at = from;
        return scan_word(scan);
    }
    if (!scan_exponent(scan, &found)) {
        return scan_fail(scan, "expected the digits of an exponent");
    }
    bool too_long = scan->at - from > COPROTO_JSON_PORTABLE_NUMBER;
    if (found.sloppy) {
        scan_repair(scan, COPROTO_JSON_NEAR, from, "a number in a spelling that JSON does not allow");
    }
    scan->needs_repair |= too_long;
    if (scan->copy != NULL) {
        emit_number(scan, &found, from);
    }
    keep_spelling(scan, too_long ? found.spelling | COPROTO_SPELLED_LONG : found.spelling);
    return true;
}
