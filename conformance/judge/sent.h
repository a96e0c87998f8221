/* A client's byte stream, cut into lines. */
#ifndef JUDGE_SENT_H
#define JUDGE_SENT_H

#include "judge/model.h"

void sent_message(judge *self, client *sender, const event *message);
void sent_bytes(judge *self, client *sender, const char *bytes, size_t length);
/* The client ends its stream, perhaps in mid-line. */
void sent_end(judge *self, client *sender);

/* The client may have sent anything, from now until `until`. */
void sent_unknown(judge *self, client *sender, coproto_time until);

#endif
