/* Places that lie where a relay has to decide what is relevant. */
#ifndef GENERATOR_PLACES_H
#define GENERATOR_PLACES_H

#include "generator/generation.h"

/* Draws the session's cells and worldspaces. */
void places_draw_map(generation *self);
/* Changes some of the three parts of a scope, and keeps the others. */
place places_move_from(generation *self, place at);

#endif
