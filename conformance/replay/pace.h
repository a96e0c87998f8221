/* Which stretches of a capture must keep their timing, because a timeout or a limit depends on it. */
#ifndef REPLAY_PACE_H
#define REPLAY_PACE_H

#include "transcript/transcript.h"

typedef struct {
    bool *timed;      /* by event: the time before it is kept */
    unsigned *labels; /* by connection: from 1 for an address that passed its limit, else 0 */
} replay_pace;

replay_pace replay_pace_of(const transcript *record, size_t connections, const coproto_limits *limits);
void replay_pace_free(replay_pace *pace);

#endif
