#ifndef PARSER_MUTATION_H
#define PARSER_MUTATION_H

#include "support/random.h"
#include "support/text.h"

/* Makes one change: to a member, to the spelling, or to any byte. */
void mutation_apply(text *line, random_source *source);
/* Puts the bytes in the place of `length` others. */
void text_splice(text *line, size_t start, size_t length, const char *bytes, size_t count);

#endif
