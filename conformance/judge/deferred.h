/* Claims that cannot fail at once: a relay may tell the others of a leave before the leaver sees its close.
 * Each is tried again whenever more is known, and is a breach if its time runs out. */
#ifndef JUDGE_DEFERRED_H
#define JUDGE_DEFERRED_H

#include "judge/claims.h"
#include "judge/findings.h"

/* Whether the claim holds; if so, the judge learns what follows from it. */
bool deferred_accept(judge *self, const session_claim *claim);
/* For a claim that does not hold yet. Returns the excuse, if one settles it at once. */
const excuse *deferred_report(judge *self, session_claim claim, breach broken, const occasion *seen);
/* The relay has treated the client as active, which claims an answer and a free slot. `otherwise` is the
 * rule broken if it never was. */
void deferred_note_active(judge *self, client *each, coproto_rule otherwise);

void deferred_review(judge *self);
/* Reports those whose time has run out. Returns until when the others are worth waiting for, or 0. */
coproto_time deferred_expire(judge *self);
/* The transcript ends: those that are left are not judged. */
void deferred_abandon(judge *self);
void deferred_free(judge *self);
bool deferred_concerns(const judge *self, const client *each);

#endif
