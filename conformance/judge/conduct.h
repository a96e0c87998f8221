/* What clients do wrong (CLN-1), in real traffic. The runner's own clients do it on purpose. */
#ifndef JUDGE_CONDUCT_H
#define JUDGE_CONDUCT_H

#include "judge/model.h"

void conduct_check(judge *self, client *sender, const sent_line *sent);

#endif
