/* Finds the line that a gameplay packet from the relay is a copy of, and judges its coming. */
#ifndef JUDGE_FORWARDED_H
#define JUDGE_FORWARDED_H

#include "judge/model.h"

/* Returns the line that it is most likely made from, or NULL. */
const sent_line *forwarded_received(judge *self, client *recipient, const coproto_packet *packet);

#endif
