/* A relay that is full, or nearly. */
#ifndef EXPLORE_CAPACITY_H
#define EXPLORE_CAPACITY_H

#include "explore/generation.h"

/* Leaves up to two slots free, and lets more than that try for them. */
void capacity_contest(generation *self);

#endif
