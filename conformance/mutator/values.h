/* JSON text for packets and their members, made from the descriptors. */
#ifndef MUTATOR_VALUES_H
#define MUTATOR_VALUES_H

#include "support/random.h"
#include "support/text.h"

#include <coproto/descriptor.h>

/* The check of a client's member, or for a type that only relays send, that of a relay's. */
const coproto_check *values_check_of(const coproto_field *field);
/* `"name":value`. The value is a valid one, or with `odd`, one at a bound, in a rare spelling or of the
 * wrong kind. */
void values_add_member(text *out, const coproto_field *field, bool odd, random_source *source);
/* A value that every relay must accept. */
void values_add_valid(text *out, const coproto_field *field, random_source *source);
/* A value of any kind, often one that parsers disagree on. */
/* One of the protocol's types, or of its extensions'. */
const coproto_descriptor *values_any_type(random_source *source);
void values_add_anything(text *out, random_source *source);
/* A valid packet, or an NPC entry. */
void values_add_object(text *out, const coproto_descriptor *descriptor, random_source *source);

#endif
