/* Forgetting lines, clients and excuses that can no longer matter, so that memory stays flat. */
#ifndef JUDGE_FORGETTING_H
#define JUDGE_FORGETTING_H

#include "judge/model.h"

void forget_old(judge *self);
/* Makes room for another line in each of the client's streams, at the cost of judging the oldest. */
void forget_excess_lines(judge *self, client *sender);

#endif
