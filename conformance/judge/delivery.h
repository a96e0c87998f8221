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
/* What is wrong if any copy comes, by an extension's rules on the state of the session. */
breach delivery_refusal_breach(const sent_line *sent);
/* A close that a gap may hide is a matter for an excuse. */
bool was_not_seen_to_leave(const client *each, coproto_time by);
/* Whether a later line of its type has overtaken it, so that waiting is pointless. */
bool delivery_is_overtaken(const delivery *route);

#endif
