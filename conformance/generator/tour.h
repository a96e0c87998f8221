/* One player calls on the others, to show that the relay still knows where each of them is. */
#ifndef GENERATOR_TOUR_H
#define GENERATOR_TOUR_H

#include "generator/builder.h"

/* The visitor is relevant to each for one reason at a time: the cell alone, or the distance alone. It then
 * goes back to its place. */
void tour_of_players(builder *self, unsigned visitor);

#endif
