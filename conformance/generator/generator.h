/* Random sessions. They keep to the packet rate and the connection limits, and no legal relay makes one
 * skip, if its capacity is known or at least four. */
#ifndef GENERATOR_GENERATOR_H
#define GENERATOR_GENERATOR_H

#include "generator/session.h"

#include <coproto/limits.h>

/* The same arguments give the same session. */
session session_generate(uint32_t seed, uint64_t number, const coproto_limits *limits, bool one_address);

#endif
