/* Writes a part of a capture as one that stands alone: a recap of the past, a lead-in, and then the window.
 */
#ifndef EXCERPT_CUT_H
#define EXCERPT_CUT_H

#include "excerpt/excerpt.h"

#include <stdio.h>

/* Check the stream afterwards. */
bool cut_write(FILE *out, const excerpt *part, text *error);

#endif
