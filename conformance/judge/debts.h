/* What the relay still owes, and what it has failed to deliver in time. */
#ifndef JUDGE_DEBTS_H
#define JUDGE_DEBTS_H

#include "judge/model.h"

/* When a debt that is worth waiting for falls due, or 0. */
coproto_time debts_next_due(judge *self, client *each);
/* Reports what is overdue of all that the client's doings have earned it or others. At the `end` of a
 * transcript, that includes lines that later ones have overtaken. */
void debts_collect(judge *self, client *each, bool end);

#endif
