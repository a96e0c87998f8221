/* What a cut carries over from the capture before it, and the bounds of what it is judged on. */
#ifndef JUDGE_CARRIED_OVER_H
#define JUDGE_CARRIED_OVER_H

#include "judge/model.h"

/* At the start, and before each event. */
void carried_over_begin(judge *self);
void carried_over_advance(judge *self, coproto_time next);
void carried_over_adopt(judge *self, client *subject, const event *standing);

#endif
