/* What a script does to test a SHOULD, and how to play it without that. Only the lines that test the rule are
 * left out, whatever else shares their step or their write, and however they are cut. */
#ifndef DRIVER_OMISSIONS_H
#define DRIVER_OMISSIONS_H

#include "support/rule_set.h"
#include "support/text.h"
#include "transcript/transcript.h"

/* Zeroed, it leaves out nothing. */
typedef struct {
    LIST(rule_set) by_place; /* for each line of the script, the rules whose tests it goes without */
    rule_set rules;          /* all of those */
    text described;          /* printable, for a report */
} omissions;

/* One client's bytes, on their way out. Zeroed, it has seen none. Release it with text_free(&filter.line). */
typedef struct {
    text line;     /* since the last LF */
    size_t passed; /* how much of that has gone out */
    bool has_joined;
} line_filter;

/* Leaves out what tests one of the rules at that place. If nothing there does, or that was not enough before,
 * it leaves out all that tests them in the transcript. Returns whether anything is new. */
bool omissions_add(omissions *self, const transcript *record, const rule_set *rules, uint64_t place);
void omissions_free(omissions *self);

/* Adds to `out` what is to be sent of a write. Where something is left out, an unfinished line waits for its
 * end. */
void omissions_filter(const omissions *self, uint64_t place, line_filter *filter, const text *bytes,
                      text *out);
/* `self` may be NULL. */
bool omissions_drop_stall(const omissions *self, uint64_t place);

#endif
