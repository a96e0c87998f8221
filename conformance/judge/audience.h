/* For each audience that a descriptor can name: who is outside it, and who is surely in it. */
#ifndef JUDGE_AUDIENCE_H
#define JUDGE_AUDIENCE_H

#include "judge/route.h"

/* What is wrong if the relay picked this recipient at some moment of `during`. */
breach audience_breach(judge *self, const delivery *route, const coproto_packet *received, time_span during,
                       bool as_catch_up);
/* What is wrong if it did not. */
breach audience_absence(judge *self, const delivery *route, time_span during);

#endif
