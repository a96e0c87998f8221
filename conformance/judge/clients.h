/* The judge's clients and their lines: keeping them, and forgetting them so that memory stays flat. */
#ifndef JUDGE_CLIENTS_H
#define JUDGE_CLIENTS_H

#include "judge/model.h"

client *client_add(judge *self, const event *opening);
/* NULL if it is forgotten. */
client *client_of(const judge *self, uint32_t connection);
/* The latest connection to have had the id, or NULL. */
client *client_with_id(const judge *self, double id);
/* "alice (player 3)" */
const char *client_label(const judge *self, client *named);
pairing *client_pairing(client *recipient, const client *other);
void client_free(client *gone);

/* A new action at the end of the client's stream for `type`, with the start of its text. */
action *action_add(judge *self, client *sender, coproto_type type, const char *line, size_t length);
bool action_is_paid(const action *sent, const client *recipient);
void action_pay(action *sent, const client *recipient);

/* Every line that the client sent before `moment` has been handled by now. */
void client_establish(judge *self, client *sender, coproto_time moment);
/* The settle time has passed for all that the client did. */
void client_settle(judge *self, client *settled);

void clients_forget_old(judge *self);

#endif
