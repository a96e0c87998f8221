/* Checks of the session's state that cannot fail at once: a relay may tell the others of a leave before
 * the leaver sees its close. Each is tried again whenever more is known, and is a finding if its time
 * runs out. */
#ifndef JUDGE_SUSPICION_H
#define JUDGE_SUSPICION_H

#include "judge/blame.h"

/* Whether the condition holds; if so, the judge learns what follows from it. */
bool suspicion_test(judge *self, const suspicion *doubt);
/* For a condition that does not hold yet. `due` and `found` are filled in. */
void suspicion_raise(judge *self, suspicion doubt, breach broken, const occasion *seen);
void suspicions_review(judge *self);
/* Reports those whose time has run out. Returns when the next one's does, or 0. */
coproto_time suspicions_expire(judge *self);

/* The relay has treated the client as active. `otherwise` is the rule broken if it never was. */
void suspicion_note_active(judge *self, client *each, coproto_rule otherwise);

#endif
