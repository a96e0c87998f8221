/* What the rules want a relay's parser to make of a client's line. */
#ifndef PARSER_EXPECTATION_H
#define PARSER_EXPECTATION_H

#include "support/text.h"

#include <coproto/rules.h>

typedef struct {
    coproto_rule rule; /* that the other answer breaks; NONE if either will do */
    bool accepts;
} expectation;

/* False for what no parser is given: an empty line, one over the limit, or bytes with an LF. */
bool input_is_line(const text *input);
/* `reason` may be NULL; it gets the grounds in words. */
expectation expectation_of(const text *input, text *reason);

#endif
