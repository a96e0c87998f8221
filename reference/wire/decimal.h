/* Decimal numbers as doubles, in any locale. */
#ifndef COPROTO_WIRE_DECIMAL_H
#define COPROTO_WIRE_DECIMAL_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* So many digits always fit in 64 bits. */
enum { DECIMAL_SHORT_DIGITS = 19 };

/* A number without its sign. */
typedef struct {
    const unsigned char *digits; /* any one byte, the point, lies between the whole digits and the rest */
    size_t whole, places;        /* how many digits come before the point, and after it */
    uint64_t as_integer;         /* all the digits, modulo 2^64 */
    long long exponent;
} decimal;

/* The nearest double, or infinity. */
double coproto_decimal_by_strtod(decimal number);

/* The double nearest to `digits` / 10^`places`, several times as fast as strtod. Returns false if this
 * platform has no quick way to it. */
static inline bool divide_quickly(uint64_t digits, size_t places, double *value) {
    static const double POWERS[DECIMAL_SHORT_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                            1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                            1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    if (digits <= UINT64_C(1) << DBL_MANT_DIG) {
        /* Both operands are exact, so the result is rounded once. */
        *value = (double)digits / POWERS[places];
        return FLT_EVAL_METHOD == 0;
    }
#ifdef __SIZEOF_INT128__
    /* A quotient of 63 or 64 bits, made odd if it is inexact, rounds as the exact one does. */
    uint64_t divisor = (uint64_t)POWERS[places];
    int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    __uint128_t dividend = (__uint128_t)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    *value = ldexp((double)(quotient | ((__uint128_t)quotient * divisor != dividend)), -shift);
    return true;
#else
    return false;
#endif
}

/* The nearest double or infinity, by the quickest way. */
static inline double decimal_value(decimal number) {
    double value;
    bool is_short = number.exponent == 0 && number.whole + number.places <= DECIMAL_SHORT_DIGITS;
    return is_short && divide_quickly(number.as_integer, number.places, &value)
               ? value
               : coproto_decimal_by_strtod(number);
}

#endif
