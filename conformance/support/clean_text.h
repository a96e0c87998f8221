/* Text that a terminal, JSON and XML can all carry. */
#ifndef SUPPORT_CLEAN_TEXT_H
#define SUPPORT_CLEAN_TEXT_H

#include "support/text.h"

/* As text_add_escaped, but it keeps each LF. NULL counts as empty. */
void text_add_clean(text *out, const char *string);

#endif
