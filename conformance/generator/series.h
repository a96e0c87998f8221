/* Several packets in a row, with one purpose. */
#ifndef GENERATOR_SERIES_H
#define GENERATOR_SERIES_H

#include "generator/generation.h"

/* As many packets of one client as its rate allows, or half of that. */
void series_burst(generation *self);
/* Everyone shows what the relay now thinks of it, and nothing changes. */
void series_from_everyone(generation *self);
/* The host, or a pending client, sends spoilt packets of one type, with a new witness to whom everything is
 * relevant. */
void series_spoilt(generation *self);

#endif
