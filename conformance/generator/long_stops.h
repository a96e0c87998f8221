/* A reader stops for long enough that a relay notices, and the session changes in the meantime. */
#ifndef GENERATOR_LONG_STOPS_H
#define GENERATOR_LONG_STOPS_H

#include "generator/builder.h"

enum { LONG_STOPS = 18 };

/* Each kind of change is the last before the reader catches up in two variants. */
void long_stop_build(builder *build, unsigned variant);

#endif
