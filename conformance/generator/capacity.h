/* A relay that is full, or nearly. */
#ifndef GENERATOR_CAPACITY_H
#define GENERATOR_CAPACITY_H

#include "generator/generation.h"

/* Leaves up to two slots free, and lets more than that try for them. */
void capacity_contest(generation *self);

#endif
