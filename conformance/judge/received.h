/* The relay's byte stream: its framing, and what holds for every packet. */
#ifndef JUDGE_RECEIVED_H
#define JUDGE_RECEIVED_H

#include "judge/model.h"

void received_message(judge *self, client *recipient, const event *message);
void received_bytes(judge *self, client *recipient, const char *bytes, size_t length);

#endif
