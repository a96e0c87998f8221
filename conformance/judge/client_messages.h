/* What a client's message has that a line has not: its number (MSG-4), its form, and its delivery class. */
#ifndef JUDGE_CLIENT_MESSAGES_H
#define JUDGE_CLIENT_MESSAGES_H

#include "judge/model.h"

/* Sets what the envelope means for the line, which is the last of its stream and has had no effect yet. */
void client_message_note(judge *self, client *sender, sent_line *sent, const event *message, uint32_t number);

#endif
