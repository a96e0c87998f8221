/* Clients that connect and become active. */
#ifndef GENERATOR_ARRIVALS_H
#define GENERATOR_ARRIVALS_H

#include "generator/generation.h"

/* Opens a client or a group of `size` connections. Returns its number, or -1 if the limits leave no room. */
int arrivals_open(generation *self, move opening, unsigned size);
/* Returns the new, active client, or -1 if there may be no room. */
int arrivals_join(generation *self);
/* A client that joins, activates in some other way, or stays pending. */
void arrivals_add_one(generation *self);
void arrivals_activate_pending(generation *self);
/* Connections that open and leave, one after another. */
void arrivals_add_visitors(generation *self, unsigned count);
void arrivals_add_some_visitors(generation *self);
/* How many connections may hold a player slot. */
unsigned arrivals_most_active(const generation *self);

#endif
