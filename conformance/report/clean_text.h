/* Text that a terminal, JSON and XML can all carry. */
#ifndef REPORT_CLEAN_TEXT_H
#define REPORT_CLEAN_TEXT_H

#include "support/text.h"

/* Keeps valid UTF-8 and LF. Invalid bytes, other control characters, U+FFFE and U+FFFF become \xNN.
 * NULL counts as empty. */
void text_add_clean(text *out, const char *string);

#endif
