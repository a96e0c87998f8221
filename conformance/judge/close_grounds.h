/* When the relay may close a client: the timeouts and the capacity, beside what excuses allow. */
#ifndef JUDGE_CLOSE_GROUNDS_H
#define JUDGE_CLOSE_GROUNDS_H

#include "judge/model.h"

/* Whether a timeout that began at `since` may have come by now. */
static inline bool has_run_out(const judge *self, coproto_time since, coproto_time timeout) {
    return self->now >= since + timeout - EARLY_ALLOWANCE;
}

bool close_for_handshake(judge *self, const client *each);
bool close_for_idling(const judge *self, const client *each);
bool close_for_capacity(judge *self, const client *each);
/* Since when a close could have come with no MUST broken: 0 for long, NEVER if it could not. */
coproto_time close_possible_since(judge *self, client *each);

static inline bool close_is_possible(judge *self, client *each) {
    return close_possible_since(self, each) != NEVER;
}

#endif
