#ifndef PARSER_SHRINK_H
#define PARSER_SHRINK_H

#include "support/text.h"

typedef bool input_test(void *user, const text *input);

/* Takes out of the line all that it can while the test still holds. */
void shrink_input(text *input, input_test *holds, void *user);

#endif
