/* Clients that leave. */
#ifndef EXPLORE_DEPARTURES_H
#define EXPLORE_DEPARTURES_H

#include "explore/generation.h"

void departures_of_one(generation *self);
void departures_of_host(generation *self);
/* Every active client leaves, and two new ones come. */
void departures_of_all(generation *self);

#endif
