/* Says where both ends of a packet were, for a finding that turns on it. */
#ifndef JUDGE_PLACES_H
#define JUDGE_PLACES_H

#include "judge/breach.h"
#include "judge/model.h"

/* Adds nothing if places play no part in the breach. */
void places_describe(judge *self, breach broken, client *sender, const sent_line *sent, client *recipient,
                     text *out);

#endif
