/* Which hits may be forwarded, and which must (CMB-1 to CMB-8). */
#ifndef JUDGE_COMBAT_H
#define JUDGE_COMBAT_H

#include "judge/route.h"

static inline bool combat_is_hit(const sent_line *sent) {
    return sent->type == COPROTO_COMBAT_HIT;
}

breach combat_breach(judge *self, const delivery *route, time_span during);
/* For the hit's target. */
breach combat_absence(judge *self, const delivery *route, time_span during);
void combat_note_forwarded(judge *self, client *sender, const sent_line *hit);
/* Folds a hit whose deadline has passed into what is remembered of the sender's sequence. */
void combat_retire(client *sender, const sent_line *hit);
/* Of all its hits so far. */
sequence_history combat_history(const client *sender);

#endif
