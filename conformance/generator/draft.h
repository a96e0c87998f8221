/* A packet in the making, and the legal and illegal ways of writing it down. Texts are those of moves. */
#ifndef GENERATOR_DRAFT_H
#define GENERATOR_DRAFT_H

#include "support/memory.h"
#include "support/random.h"
#include "support/text.h"

#include <coproto/descriptor.h>

typedef struct {
    char *name, *value;
} draft_member;

typedef struct {
    const coproto_descriptor *descriptor;
    LIST(draft_member) members;
} draft;

PRINTF_LIKE(3, 4) void draft_add(draft *self, const char *name, const char *format, ...);
/* Adds a member that the rules don't name here. Returns false if a relay may reject the packet for it. */
bool draft_add_unknown_member(draft *self, random_source *source);
/* Takes one member away, or makes it wrong in a way that a lenient parser reads as right. */
void draft_near_miss(draft *self, random_source *source);
/* Adds the object, and empties the draft. With `source`, in a rare but legal spelling. */
void draft_finish(draft *self, text *out, random_source *source);

#endif
