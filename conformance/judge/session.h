/* Who is active and who is host, as far as the transcript decides it. */
#ifndef JUDGE_SESSION_H
#define JUDGE_SESSION_H

#include "judge/model.h"

/* Brings the inferred members of every client up to date; cheap if nothing has changed. */
void session_infer(judge *self);
/* Fixes the outcome of a client's demand, whose deadline has passed. */
void session_close_demand(judge *self, client *asker);
/* Keeps what was inferred from a client that is about to be forgotten. */
void session_forget(judge *self, const client *gone);

bool session_surely_active(judge *self, const client *each, coproto_time from, coproto_time to);
unsigned session_count_active(judge *self, coproto_time moment);
/* Whether the sender was active before the relay came to this line. */
bool session_sent_while_active(judge *self, const client *sender, const action *sent);
bool session_may_be_host(judge *self, const client *each, coproto_time from, coproto_time to);
/* Given that it is active throughout. */
bool session_must_be_host(judge *self, const client *each, coproto_time from, coproto_time to);

/* Whether the relay took a gameplay packet in, whoever it then had to send it to. */
certainty session_accepted(judge *self, const client *sender, const action *sent);
/* By when a packet of the type that was sent after `moment` had surely been accepted, or NEVER. */
coproto_time session_first_accepted(judge *self, coproto_type type, coproto_time moment);
/* By when a later packet had surely taken its place as the latest of its type, or NEVER. */
coproto_time session_superseded(judge *self, const client *sender, size_t position, coproto_type type);

#endif
