/* Replaces what no rule reads in a line with stand-ins of the same length and kind. */
#ifndef EXCERPT_STAND_INS_H
#define EXCERPT_STAND_INS_H

#include "support/number_map.h"

#include <stdbool.h>

/* In place. A stand-in depends only on how many different strings came before its own first came, which
 * `seen` counts. So equal strings stay equal, and nothing of them can be worked out. */
void stand_ins_put(char *line, size_t length, bool from_client, number_map *seen);

#endif
