/* Places that lie where a relay has to decide what is relevant. */
#ifndef EXPLORE_PLACES_H
#define EXPLORE_PLACES_H

#include "explore/generation.h"

/* Draws the session's cells and worldspaces. */
void places_draw_map(generation *self);
/* Changes some of the three parts of a scope, and keeps the others. */
place places_move_from(generation *self, place at);

#endif
