/* What the wire shows of how a host keeps the world (CLN-2, CLN-3, CLN-4 and CLN-7), in real traffic. The
 * game's state is hidden, so only what no state of it could explain is a finding. A client that never sends
 * worldState has none. */
#ifndef JUDGE_HOST_CONDUCT_H
#define JUDGE_HOST_CONDUCT_H

#include "judge/model.h"

void host_conduct_told(judge *self, client *recipient, uint32_t host_id);
void host_conduct_heard_world(judge *self, client *recipient, const coproto_record *world);
/* For a packet of a type that the rules do not list, which may be the operator's (O-23). */
void host_conduct_heard_other(judge *self, client *recipient, const coproto_packet *packet);
/* It may have been told that it is host. */
void host_conduct_missed_bytes(client *recipient);
void host_conduct_sent(judge *self, client *sender, const sent_line *sent);
/* The client leaves, or the capture ends or lacks some of its bytes. */
void host_conduct_interrupt(judge *self, client *each);

#endif
