/* Turns the clients' side of a capture into a script. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "audit/audit.h"

typedef struct {
    text script;
    LIST(uint64_t) places; /* for each of its lines, the place in the capture */
} replay_script;

bool replay_script_of(audit_request asked, bool realtime, replay_script *made, text *error);
void replay_script_free(replay_script *made);

#endif
