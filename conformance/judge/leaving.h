/* How connections end, and whether the relay had grounds to end them. */
#ifndef JUDGE_LEAVING_H
#define JUDGE_LEAVING_H

#include "judge/model.h"

void leaving_by_client(judge *self, client *leaver);
/* The relay has said sessionEnded; its close is still to come. */
void leaving_announced(judge *self, client *leaver);
void leaving_by_relay(judge *self, client *leaver, bool reset);
/* A client that may have left has not, once nothing could be hiding its close. */
void leaving_check_presence(judge *self, client *each);

#endif
