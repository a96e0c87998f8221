/* Packets that a relay may repeat to a client that has just become active, or moved (O-7). */
#ifndef JUDGE_CATCH_UP_H
#define JUDGE_CATCH_UP_H

#include "judge/route.h"

typedef enum { NO_CATCH_UP, CATCH_UP_BUT_FOR_SCOPE, CATCH_UP } catch_up_fit;

/* Whether `received` may be the line, repeated. */
catch_up_fit catch_up_fits(judge *self, const delivery *route, const coproto_packet *received);
/* When the recipient first did something for which catch-up of the type may still be coming, or NEVER. It
 * may come up to `lateness` after the relay has had its settle time. */
coproto_time catch_up_invited_at(const judge *self, const client *recipient, coproto_type type,
                                 coproto_time lateness);

#endif
