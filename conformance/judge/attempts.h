/* New connections: which must be welcomed and which refused (SES-1, LIM-9, LIM-10). */
#ifndef JUDGE_ATTEMPTS_H
#define JUDGE_ATTEMPTS_H

#include "judge/model.h"

void attempt_begin(judge *self, const client *opener);
void attempt_welcomed(judge *self, client *opener);
/* It was closed, or its deadline passed, without welcome. `actual` is NULL for the latter. */
void attempt_refused(judge *self, client *opener, const char *actual);
bool attempt_may_be_refused(judge *self, const client *opener);

#endif
