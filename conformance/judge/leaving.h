/* How connections end: the relay's grounds for closing, its timeouts, and what a leave makes it owe. */
#ifndef JUDGE_LEAVING_H
#define JUDGE_LEAVING_H

#include "judge/model.h"

void leaving_by_client(judge *self, client *leaver);
/* The relay has said sessionEnded; its close is still to come. */
void leaving_announced(judge *self, client *leaver);
void leaving_by_relay(judge *self, client *leaver, bool reset);
/* The relay has shown others that the client is gone. */
void leaving_shown(judge *self, client *leaver);
/* Whether the relay would be within its rights to be closing the client now. */
bool leaving_is_excused(judge *self, const client *each);
/* Reports a timeout that is overdue. */
void leaving_check_timeouts(judge *self, client *each);

#endif
