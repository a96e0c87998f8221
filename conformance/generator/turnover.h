/* Players replace each other for long, so that the relay's tables of them are in no simple order. */
#ifndef GENERATOR_TURNOVER_H
#define GENERATOR_TURNOVER_H

#include "generator/builder.h"

/* Most leave soon after they came, and some stay throughout, so the ids of those present lie far apart. */
void turnover_of_stays(builder *self, unsigned least_milliseconds);
/* The house fills in one order and empties in another, again and again, and so has many hosts. */
void turnover_of_houses(builder *self, unsigned least_milliseconds);

#endif
