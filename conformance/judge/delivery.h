/* Where a gameplay packet may go, and where it must. */
#ifndef JUDGE_DELIVERY_H
#define JUDGE_DELIVERY_H

#include "judge/route.h"

/* What is wrong if `received` is the line's forwarded copy, the sender's being host aside. */
breach delivery_breach(judge *self, const delivery *route, const coproto_packet *received);
/* What forbids the line to reach the recipient in any way. */
breach delivery_line_breach(judge *self, const delivery *route, const coproto_packet *received);
/* What is wrong if no copy comes. With `open_fate`, as if a relay had to accept the line. */
breach delivery_absence(judge *self, const delivery *route, bool open_fate);
/* Whether a later line of its type has overtaken it, so that waiting is pointless. */
bool delivery_is_overtaken(const delivery *route);

#endif
