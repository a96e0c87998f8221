/* A pipe that a thread of its own keeps empty, remembering only the last of what came through. */
#ifndef LINK_TAIL_H
#define LINK_TAIL_H

#include "support/text.h"

#include <stdbool.h>

typedef struct output_tail output_tail;

/* The caller closes *writing_end. NULL on failure, with errno set. */
output_tail *tail_start(int *writing_end);
/* Adds the last lines written so far as printable text, with an LF after each. */
void tail_add_lines(output_tail *tail, text *out);
/* Whether every writer has closed the pipe. */
bool tail_has_ended(output_tail *tail);
void tail_stop(output_tail *tail);

#endif
