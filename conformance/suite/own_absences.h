#ifndef SUITE_OWN_ABSENCES_H
#define SUITE_OWN_ABSENCES_H

#include "suite/own_script.h"

/* The scenario in which an optional member is sent, and then left out. */
void own_absences_write(own_script *self);

#endif
