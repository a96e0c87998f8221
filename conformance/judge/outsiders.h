/* Players whose connections a capture of real traffic lacks. */
#ifndef JUDGE_OUTSIDERS_H
#define JUDGE_OUTSIDERS_H

#include "judge/model.h"

/* There are some, so the capture does not show how full the relay is, nor who may be host. */
void outsiders_note(judge *self);
/* Whether the id may be one of theirs. If so, they are noted, and excused for the moment. */
bool outsider_may_have_id(judge *self, uint32_t id);

#endif
