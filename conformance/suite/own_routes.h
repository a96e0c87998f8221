#ifndef SUITE_OWN_ROUTES_H
#define SUITE_OWN_ROUTES_H

#include "suite/own_script.h"

/* The scenarios on who may send a declared type, and who gets it, how often and in which order. */
void own_routes_write(own_script *self);

#endif
