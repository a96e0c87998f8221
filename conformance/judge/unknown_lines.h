/* Lines whose content the judge does not have: a capture lacks them, parsers differ on them, or they are
 * forgotten. */
#ifndef JUDGE_UNKNOWN_LINES_H
#define JUDGE_UNKNOWN_LINES_H

#include "judge/model.h"

/* The client may have sent any packets of the type from `since` on, which the relay has passed on by
 * `flushed`. COPROTO_NO_PACKET stands for all types. */
void unknown_lines_excuse(judge *self, client *sender, coproto_type type, coproto_time since,
                          coproto_time flushed, not_judged_reason reason);
/* The relay may hold a packet of the type, for catch-up, that the judge does not. `sender` is NULL for one
 * from before the transcript. */
void unknown_lines_excuse_cache(judge *self, client *sender, coproto_type type, not_judged_reason reason);
/* False if a known packet had taken this one's place, in a cache that all clients share, before the moment.
 */
bool unknown_lines_may_be_cached(judge *self, const coproto_packet *packet, coproto_time moment);

#endif
