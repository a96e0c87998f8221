/* Where a gameplay packet may go, and where it must. */
#ifndef JUDGE_DELIVERY_H
#define JUDGE_DELIVERY_H

#include "judge/model.h"

/* One line on its way to one recipient. */
typedef struct {
    client *sender;
    client *recipient;
    action *sent;
    size_t position; /* in the sender's stream */
} delivery;

/* What is wrong if `received` is the line's forwarded copy, the sender's being host aside. */
breach delivery_breach(judge *self, const delivery *route, const coproto_packet *received);
/* Whether `received` may be the line, repeated as catch-up (O-7). */
bool delivery_is_catch_up(judge *self, const delivery *route, const coproto_packet *received);
/* Whether the recipient has just done something that may bring it a packet cached before the transcript. */
bool delivery_may_be_old_cache(judge *self, const client *recipient, coproto_type type);
/* What is wrong if no copy comes. With `open_fate`, as if a relay had to accept the line. */
breach delivery_debt(judge *self, const delivery *route, bool open_fate);
/* Whether a later line of its type has overtaken it, so that waiting is pointless. */
bool delivery_is_overtaken(const delivery *route);

#endif
