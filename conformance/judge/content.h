/* Whether what arrived is what was sent. */
#ifndef JUDGE_CONTENT_H
#define JUDGE_CONTENT_H

#include "judge/model.h"

/* The COPROTO_BITs of the members that must arrive unchanged and did not. A member that was flawed when
 * sent matches anything. For `type` COPROTO_NPC_STATE, the records are entries. */
uint32_t content_changes(coproto_type type, const coproto_record *sent, const coproto_record *received);

/* Finds an entry of its own among `sent` for each received one, and flags those in `taken`, which has
 * `sent_count` elements. Returns how many, from the first on, it found one for. */
size_t content_match_entries(const coproto_record *sent, size_t sent_count, const coproto_packet *received,
                             bool *taken);

bool content_is_copy(const action *sent, const coproto_packet *received);
/* The changes from the action to a packet of its type; for a snapshot, those of the nearest entry to the
 * first that has no match. */
uint32_t content_nearest_changes(const action *sent, const coproto_packet *received);

/* Tells the names of unknown types apart; 0 for other packets. */
uint64_t content_type_hash(const coproto_packet *packet);

#endif
