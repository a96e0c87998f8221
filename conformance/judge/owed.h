/* What the relay still owes, and what it has failed to deliver in time. */
#ifndef JUDGE_OWED_H
#define JUDGE_OWED_H

#include "judge/model.h"

/* When the last that is worth waiting for falls due, or 0. */
coproto_time owed_next_due(judge *self, client *each);
/* Reports what is overdue of all that the client's doings have earned it or others. At the `end` of a
 * transcript, that includes lines that later ones have overtaken, and the rest is not judged. */
void owed_collect(judge *self, client *each, bool end);

#endif
