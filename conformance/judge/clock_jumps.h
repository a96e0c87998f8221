/* A capture's clock can jump. The judge cannot tell how much time passed then, so no finding rests on it. */
#ifndef JUDGE_CLOCK_JUMPS_H
#define JUDGE_CLOCK_JUMPS_H

#include "judge/model.h"

/* Call it before the judge's clock moves to the event. */
void clock_jump_note(judge *self, const event *first_after);

#endif
