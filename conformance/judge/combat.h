/* Which hits may be forwarded, and which must (CMB-1 to CMB-8). */
#ifndef JUDGE_COMBAT_H
#define JUDGE_COMBAT_H

#include "judge/route.h"

bool combat_is_target(const sent_line *hit, const client *each);
breach combat_breach(judge *self, const delivery *route, time_span during);
breach combat_absence(judge *self, const delivery *route, time_span during);
void combat_note_forwarded(judge *self, client *sender, const sent_line *hit);
/* Folds a hit whose deadline has passed into what is remembered of the sender's sequence. */
void combat_retire(client *sender, const sent_line *hit);

#endif
