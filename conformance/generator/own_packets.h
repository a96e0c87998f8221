#ifndef GENERATOR_OWN_PACKETS_H
#define GENERATOR_OWN_PACKETS_H

#include "generator/draft.h"

/* Adds the members that a declared type's schema asks for: mostly ones that fit, and with `at_an_edge`, ones
 * on either side of a bound. Returns false if a relay may reject them. */
bool own_packets_add_members(coproto_type type, bool at_an_edge, random_source *source, draft *packet);

#endif
