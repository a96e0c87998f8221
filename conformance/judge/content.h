/* Whether what arrived is what was sent. A member that was flawed when sent matches anything, and one that
 * only a SHOULD keeps is no part of a packet's identity. */
#ifndef JUDGE_CONTENT_H
#define JUDGE_CONTENT_H

#include "judge/model.h"

/* The members that had to arrive unchanged and did not. */
typedef struct {
    unsigned count;
    const coproto_field *first;
    coproto_rule rule; /* the type's own, unless every one of them has another */
    rule_set related;
} content_changes;

bool content_is_copy(const sent_line *sent, const coproto_packet *received);
/* Finds an entry of its own in the line for each received one, and flags those in `taken`. Returns how
 * many, from the first on, it found one for. */
size_t content_match_entries(const sent_line *sent, const coproto_packet *received, bool *taken);
/* For a snapshot, those from the nearest entry to the first that has no match. */
content_changes content_changes_in(const sent_line *sent, const coproto_packet *received);
/* The first member that is changed though a SHOULD asks to keep it, or NULL. */
const coproto_field *content_minor_change(const sent_line *sent, const coproto_packet *received);

/* The hash of the name of the packet's first unknown member, or 0; and whether a packet has that member. */
uint64_t content_unknown_member(const coproto_packet *packet);
bool content_has_member(const coproto_packet *packet, uint64_t name_hash);
/* Tells the names of unknown types apart; 0 for other packets. */
uint64_t content_type_hash(const coproto_packet *packet);

#endif
