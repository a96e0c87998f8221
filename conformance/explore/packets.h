/* Well-formed packets whose values lie where a relay has to decide something. */
#ifndef EXPLORE_PACKETS_H
#define EXPLORE_PACKETS_H

#include "explore/draft.h"
#include "explore/generation.h"

/* Fills an empty draft, by the descriptor of the type. */
void packets_draft(generation *self, int who, coproto_type type, draft *packet);

#endif
