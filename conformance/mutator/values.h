/* JSON text for packets and their members, made from the packet tables. */
#ifndef MUTATOR_VALUES_H
#define MUTATOR_VALUES_H

#include "support/random.h"
#include "support/text.h"

#include <coproto/tables.h>

/* `"name":value`. The value is a valid one, or with `odd`, one at a bound, in a rare spelling or of the
 * wrong kind. */
void values_add_member(text *out, const coproto_field *field, bool odd, random_source *source);
/* A value of any kind, often one that parsers disagree on. */
void values_add_anything(text *out, random_source *source);
/* A valid packet, or an NPC entry. */
void values_add_object(text *out, const coproto_layout *layout, random_source *source);

#endif
