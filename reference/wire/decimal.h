/* Converts short decimal numbers to the same doubles as strtod, several times as fast. */
#ifndef COPROTO_WIRE_DECIMAL_H
#define COPROTO_WIRE_DECIMAL_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* So many digits always fit in 64 bits. */
enum { DECIMAL_MAX_DIGITS = 19 };

/* The double nearest to `digits` / 10^`places`, for up to DECIMAL_MAX_DIGITS places. Returns false if this
 * platform has no quick way to it. */
static inline bool decimal_to_double(uint64_t digits, size_t places, double *value) {
    static const double POWERS[DECIMAL_MAX_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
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

#endif
