/* What a client's line allows and obliges the relay to do. */
#ifndef JUDGE_SENT_EFFECTS_H
#define JUDGE_SENT_EFFECTS_H

#include "judge/model.h"

/* For the line that the client has just sent, decoded as `packet`. */
void sent_effects_note(judge *self, client *sender, sent_line *sent, const coproto_packet *packet);

#endif
