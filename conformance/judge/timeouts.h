/* Connections that the relay should have closed by now (LIM-1, LIM-2). */
#ifndef JUDGE_TIMEOUTS_H
#define JUDGE_TIMEOUTS_H

#include "judge/model.h"

void timeouts_check(judge *self, client *each);
/* A new string: `what`, and how long the connection has been open and silent. */
char *timeouts_describe(const judge *self, const client *each, const char *what);

#endif
