/* What the wire shows of how a host keeps the world (CLN-2, CLN-3, CLN-4 and CLN-7), in real traffic. The
 * game's state is hidden, so only what no state of it could explain is a finding. A client that never sends
 * worldState has none. */
#ifndef JUDGE_REIGN_H
#define JUDGE_REIGN_H

#include "judge/model.h"

void reign_told(judge *self, client *recipient, uint32_t host_id);
void reign_heard_world(judge *self, client *recipient, const coproto_record *world);
void reign_sent(judge *self, client *sender, const action *sent);
/* The client leaves, or the capture ends or lacks some of its bytes. */
void reign_interrupt(judge *self, client *each);

#endif
