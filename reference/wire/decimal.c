#include "decimal.h"

#include <stdio.h>
#include <stdlib.h>

/* No point halfway between two doubles has more digits. */
enum { DECIDING_DIGITS = 768 };

/* strtod gets digits and an exponent, but no point, which is the locale's to spell. Of the digits past the
 * deciding ones, it only matters whether any is not zero. */
double coproto_decimal_by_strtod(decimal number) {
    char text[DECIDING_DIGITS + sizeof "1e-9223372036854775808"];
    size_t kept = 0;
    long long exponent = number.exponent - (long long)number.places;
    bool inexact = false;
    for (size_t i = 0; i < number.whole + number.places; i++) {
        char digit = (char)number.digits[i < number.whole ? i : i + 1];
        if (kept == DECIDING_DIGITS) {
            exponent++;
            inexact |= digit != '0';
        } else if (kept > 0 || digit != '0') {
            text[kept++] = digit;
        }
    }
    snprintf(text + kept, sizeof text - kept, "%de%lld", inexact, exponent - 1);
    return strtod(text, NULL);
}
