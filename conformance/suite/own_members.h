#ifndef SUITE_OWN_MEMBERS_H
#define SUITE_OWN_MEMBERS_H

#include "suite/own_script.h"

/* The scenarios on what a packet of a declared type may hold. */
void own_members_write(own_script *self);

#endif
