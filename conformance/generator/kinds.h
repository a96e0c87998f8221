/* Sessions of the six kinds: backpressure, wear, crowds, time, pairs and instant. Their variants are numbered
 * through, from 0. */
#ifndef GENERATOR_KINDS_H
#define GENERATOR_KINDS_H

#include "generator/kind.h"

enum { KIND_COUNT = 6 };

unsigned kinds_count(void);
/* The name is the whole one. Release it with variant_header_free. */
variant_header kinds_describe(unsigned number);
void variant_header_free(variant_header *header);

/* The same arguments give the same session. `*unfit` is why the limits do not allow it, or NULL. */
session kinds_build(unsigned number, uint64_t seed, const coproto_limits *limits, const char **unfit);

/* A kind is a number below KIND_COUNT. */
const char *kinds_name(size_t kind);
/* The number of any of its variants. */
unsigned kinds_draw(size_t kind, random_source *source);

#endif
