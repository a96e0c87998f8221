/* Text that a terminal, JSON and XML can all carry. */
#ifndef SUPPORT_CLEAN_TEXT_H
#define SUPPORT_CLEAN_TEXT_H

#include "support/text.h"

/* Keeps valid UTF-8 and LF. Invalid bytes, other control characters, U+FFFE and U+FFFF become \xNN.
 * NULL counts as empty. */
void text_add_clean(text *out, const char *string);

#endif
