/* What the first copy of a line shows: that the relay took it, and has handled all that came before it. */
#ifndef JUDGE_WITNESS_H
#define JUDGE_WITNESS_H

#include "judge/route.h"

/* `latest_twin` is when the last line was sent that `copy` may be of. */
void witness_note(judge *self, const delivery *route, const coproto_packet *copy, coproto_time latest_twin);

#endif
