/* The lines that a parser is given: first the fixed ones, and then mutations of them without end. */
#ifndef PARSER_INPUTS_H
#define PARSER_INPUTS_H

#include "support/memory.h"
#include "support/random.h"
#include "support/text.h"

typedef struct {
    LIST(text) fixed;   /* the vectors, the edges of declared types, and the fuzz corpus */
    LIST(size_t) valid; /* the short ones among those, which mutations start from */
    LIST(size_t) invalid;
    size_t given;
    random_source source;
} input_supply;

/* Free it, whatever this returns. */
bool inputs_init(input_supply *supply, uint32_t seed, text *error);
void inputs_next(input_supply *supply, text *input);
void inputs_free(input_supply *supply);

#endif
