/* Finds the line that a gameplay packet from the relay is a copy of. Of several accounts of a packet, the
 * judge takes the one that is kindest to the relay. */
#ifndef JUDGE_ACCOUNTS_H
#define JUDGE_ACCOUNTS_H

#include "judge/route.h"

typedef struct {
    delivery route; /* `sent` is NULL if there is no such line */
    breach broken;
    bool is_catch_up;
    bool lacks_authority;         /* as far as is known, its sender was not the host */
    const coproto_field *changed; /* the first member that differs, if one does */
    delivery rejected_twin;       /* an earlier line that fits too, though it should be rejected */
} account;

bool account_is_legal(const account *found);
/* Among the lines of one client. */
account account_from(judge *self, client *sender, client *recipient, const coproto_packet *packet);
/* Among those of all clients that may have the packet's playerId. */
account account_by_id(judge *self, client *recipient, const coproto_packet *packet);
/* For a packet that has no account by its id: another client's line, a changed one, or none at all. */
account account_of_fault(judge *self, client *recipient, const coproto_packet *packet);
/* Whether the client may be the one that a packet with this id is from. */
bool account_may_have_id(const client *each, uint32_t id, const client *latest_holder);

#endif
