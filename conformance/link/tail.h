/* A pipe that a thread of its own keeps empty, remembering the start and the end of what came through. */
#ifndef LINK_TAIL_H
#define LINK_TAIL_H

#include "support/text.h"

#include <stdbool.h>

typedef struct output_tail output_tail;

/* Returns 0 or a libuv error. The caller closes *writing_end. Only one thread may use a tail at a time. */
int tail_start(output_tail **started, int *writing_end);
/* Adds the lines so far as printable text, with an LF after each. Of many, the middle is left out. */
void tail_add_lines(output_tail *tail, text *out);
/* Adds them and forgets them. */
void tail_take_lines(output_tail *tail, text *out);
void tail_stop(output_tail *tail);

#endif
