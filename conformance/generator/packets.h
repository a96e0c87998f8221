/* Well-formed packets whose values lie where a relay has to decide something. */
#ifndef GENERATOR_PACKETS_H
#define GENERATOR_PACKETS_H

#include "generator/draft.h"
#include "generator/generation.h"

/* Fills an empty draft, by the descriptor of the type. */
void packets_draft(generation *self, int who, coproto_type type, draft *packet);

#endif
