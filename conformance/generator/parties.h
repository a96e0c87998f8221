/* A full house in small parties, whose members keep changing, so that an index of places is rebuilt often. */
#ifndef GENERATOR_PARTIES_H
#define GENERATOR_PARTIES_H

#include "generator/builder.h"

/* They meet in interiors with unrelated ids, which fill and empty. */
void parties_indoors(builder *build);
/* Each party stands just within sight of another, and some players run to and fro through them. */
void parties_outdoors(builder *build);

#endif
