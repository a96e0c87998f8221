/* Which hits may be forwarded, and which must (CMB-1 to CMB-8). */
#ifndef JUDGE_COMBAT_H
#define JUDGE_COMBAT_H

#include "judge/delivery.h"

bool combat_is_target(const action *hit, const client *each);
breach combat_breach(judge *self, const delivery *route, span during);
breach combat_debt(judge *self, const delivery *route, span during);
void combat_note_forwarded(client *sender, const action *hit);
/* Folds a hit whose deadline has passed into what is remembered of the sender's sequence. */
void combat_retire(client *sender, const action *hit);

#endif
