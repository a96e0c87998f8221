/* The packets of its own that the relay owes for what a client did: opening, asking to play, and leaving. */
#ifndef JUDGE_OWED_NOTICES_H
#define JUDGE_OWED_NOTICES_H

#include "judge/model.h"

/* When the last that is worth waiting for falls due, or 0. */
coproto_time owed_notices_due(judge *self, client *each);
/* Reports those that are overdue. At the `end` of a transcript, the rest are not judged. */
void owed_notices_collect(judge *self, client *each, bool end);

#endif
