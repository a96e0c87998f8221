/* Clients that leave. */
#ifndef GENERATOR_DEPARTURES_H
#define GENERATOR_DEPARTURES_H

#include "generator/generation.h"

void departures_of_one(generation *self);
void departures_of_host(generation *self);
/* Every active client leaves, and two new ones come. */
void departures_of_all(generation *self);

#endif
