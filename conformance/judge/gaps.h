/* Bytes of a connection that a capture lacks. */
#ifndef JUDGE_GAPS_H
#define JUDGE_GAPS_H

#include "judge/model.h"

/* They are missing from now until `until`. */
void gap_in_sent(judge *self, client *sender, coproto_time until);
void gap_in_received(judge *self, client *recipient, coproto_time until);
/* The connection was open before the capture began. */
void gap_at_beginning(judge *self, client *midway);
/* Bytes or a FIN have come on the connection, so it is alive. */
void gap_note_bytes(judge *self, client *each, bool from_relay);

#endif
