/* Suspects that many kinds of breach have in common. */
#ifndef JUDGE_SUSPECTS_H
#define JUDGE_SUSPECTS_H

#include "judge/breach.h"
#include "judge/model.h"

/* Adds the rules that promise that a line with these traits is understood. Returns the likeliest. */
coproto_rule suspect_traits(breach *broken, unsigned traits);
/* Adds every rule that promises that this valid line is accepted. Returns the one that the line's
 * circumstances point to, or NONE. */
coproto_rule suspect_refusal(const judge *self, breach *broken, const client *sender, const sent_line *sent);
/* The rule against a relay's making up a packet of the type, if there is a special one. */
coproto_rule suspect_invention(coproto_type type);
/* Adds the rules against being upset by what some client did lately. */
void suspect_side_effects(const judge *self, breach *broken);

#endif
