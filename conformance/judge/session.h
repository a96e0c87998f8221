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
bool session_sent_while_active(judge *self, const client *sender, const sent_line *sent);
bool session_may_be_host(judge *self, const client *each, coproto_time from, coproto_time to);
/* Given that it is active throughout. */
bool session_must_be_host(judge *self, const client *each, coproto_time from, coproto_time to);

/* Whether it would be host if the lowest active id were made host now. */
bool session_would_win_election(judge *self, const client *candidate);

/* The relay has made it host by then, though the last one has not left. */
void session_replace_host(judge *self, client *host, coproto_time moment);
/* Whether the relay would have been full for the asker if every second hello had taken a slot. */
bool session_may_seem_full(const judge *self, const client *asker);

void session_set_leave(judge *self, client *leaver, time_span leave);
void session_may_have_left(judge *self, client *leaver, coproto_time since);
/* The relay has shown others that the client is gone. */
void session_note_gone(judge *self, client *leaver);

#endif
