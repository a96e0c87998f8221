/* The packet rate: LIM-4 to LIM-8. */
#ifndef JUDGE_RATE_H
#define JUDGE_RATE_H

#include "judge/model.h"

/* Decides whether the new line may be past the rate, and so by when it is handled. */
void rate_note_sent(judge *self, client *sender, sent_line *sent);
/* The bytes that a capture lacks until then may have held a burst. */
void rate_note_gap(judge *self, client *sender, coproto_time until);
/* The first copy of a line has arrived. */
void rate_note_forwarded(judge *self, client *sender, const client *recipient, const sent_line *sent);

#endif
