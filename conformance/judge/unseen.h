/* What a capture does not show: gaps, the start of a connection, and players outside it. */
#ifndef JUDGE_UNSEEN_H
#define JUDGE_UNSEEN_H

#include "judge/model.h"

/* Bytes are missing from now until `until`. */
void unseen_sent(judge *self, client *sender, coproto_time until);
void unseen_received(judge *self, client *recipient, coproto_time until);
void unseen_beginning(judge *self, client *midway);

void unseen_identify(judge *self, client *each, uint32_t id);
/* Whether the id may be that of a player whose connection is not in the transcript. */
bool unseen_player(judge *self, double id);

#endif
