/* The judge's clients, by connection and by player id. */
#ifndef JUDGE_CLIENTS_H
#define JUDGE_CLIENTS_H

#include "judge/model.h"

client *client_add(judge *self, const event *opening);
/* NULL if it is forgotten. */
client *client_of(const judge *self, uint32_t connection);
/* The latest connection to have had the id, or NULL. */
client *client_with_id(const judge *self, uint32_t id);
void client_identify(judge *self, client *each, uint32_t id);
/* The player id in that member of the packet, or 0. */
uint32_t id_in(const coproto_packet *packet, coproto_member member);
/* "alice (player 3)" */
const char *client_label(const judge *self, client *named);
pairing *client_pairing(client *recipient, const client *other);
void client_remove(judge *self, size_t index);

#endif
