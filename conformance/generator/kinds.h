/* Sessions of the six kinds: backpressure, wear, crowds, time, pairs and instant. Their variants are numbered
 * through, from 0. */
#ifndef GENERATOR_KINDS_H
#define GENERATOR_KINDS_H

#include "generator/kind.h"

unsigned kinds_count(void);
/* The name is the whole one. Release it with variant_header_free. */
variant_header kinds_describe(unsigned number);
void variant_header_free(variant_header *header);

/* The same arguments give the same session. `*unfit` is why the limits do not allow it, or NULL. */
session kinds_build(unsigned number, uint64_t seed, const coproto_limits *limits, const char **unfit);
/* Any variant, with each kind as likely as the others. */
unsigned kinds_draw(random_source *source);

#endif
