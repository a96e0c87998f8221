/* A packet in the making, and the legal and illegal ways of writing it down. Texts are those of moves. */
#ifndef EXPLORE_DRAFT_H
#define EXPLORE_DRAFT_H

#include "support/memory.h"
#include "support/random.h"
#include "support/text.h"

typedef struct {
    char *name, *value;
} draft_member;

typedef LIST(draft_member) draft;

PRINTF_LIKE(3, 4) void draft_add(draft *self, const char *name, const char *format, ...);
/* Adds a member that the rules don't name here. Returns false if a relay may reject the packet for it. */
bool draft_add_stranger(draft *self, random_source *source);
/* Takes one member away, or makes it wrong in a way that a lenient parser reads as right. */
void draft_near_miss(draft *self, random_source *source);
/* Adds the object, and empties the draft. With `source`, in a rare but legal spelling. */
void draft_finish(draft *self, text *out, random_source *source);

/* Changes a member with the fuzzers' mutator. */
void line_mutate(text *line, random_source *source);
/* Breaks the line as a whole, or puts junk in its place. */
void line_garble(text *line, random_source *source);
/* Brings the line near the length limit. Returns false if a relay may reject it for that. */
bool line_lengthen(text *line, random_source *source);
/* A place to cut the line that is in none of its $ or @ forms, or 0. */
size_t line_pick_cut(const text *line, random_source *source);

#endif
