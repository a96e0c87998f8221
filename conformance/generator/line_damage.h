/* What can be done to a finished line. */
#ifndef GENERATOR_LINE_DAMAGE_H
#define GENERATOR_LINE_DAMAGE_H

#include "support/random.h"
#include "support/text.h"

/* Changes a member with the fuzzers' mutator. */
void line_mutate(text *line, random_source *source);
/* Breaks the line as a whole, or puts junk in its place. */
void line_garble(text *line, random_source *source);
/* Brings the line near the length limit. Returns false if a relay may reject it for that. */
bool line_lengthen(text *line, random_source *source);
/* A place to cut the line that is in none of its $ or @ forms, or 0. */
size_t line_pick_cut(const text *line, random_source *source);

#endif
