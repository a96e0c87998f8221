/* Which gameplay packets the relay took in, whoever it then had to send them to. */
#ifndef JUDGE_ACCEPTANCE_H
#define JUDGE_ACCEPTANCE_H

#include "judge/model.h"

certainty acceptance_of(judge *self, const client *sender, const sent_line *sent);
/* Whether, once accepted, it surely replaces what is cached. A relay may pass over an empty snapshot (O-13).
 */
static inline bool acceptance_replaces_cache(const sent_line *sent) {
    return coproto_describe(sent->type)->entries == NULL || sent->npc_count > 0;
}

/* Whether a relay would keep only one of two packets of the type, for catch-up. */
bool acceptance_shares_cache(coproto_type type, const coproto_record *one, const coproto_record *other);
/* By when a packet that was sent after `moment`, and shares its cache with `like`, had surely been accepted,
 * or NEVER. */
coproto_time acceptance_first(judge *self, coproto_type type, const coproto_record *like,
                              coproto_time moment);
/* By when a later packet had surely taken its place as the latest of its type, or NEVER. */
coproto_time acceptance_superseded(judge *self, const client *sender, size_t position, coproto_type type);

#endif
