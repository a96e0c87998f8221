/* What tells one crash from another in a relay's output. */
#ifndef RESULTS_CRASH_SIGNATURE_H
#define RESULTS_CRASH_SIGNATURE_H

#include "support/text.h"

/* Adds the error message and the stack frames in `output`, without what differs each time that one crash
 * happens: addresses, times, ids, quoted values and the log around it. Output with no stack trace adds
 * nothing, unless the relay `went_down`; then its last error message, or else its last line, stands for the
 * crash. */
void crash_signature_add(text *out, const char *output, bool went_down);

#endif
