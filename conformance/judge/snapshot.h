/* Which entries of a snapshot a recipient may get, and which it must (NPC-2 to NPC-5). */
#ifndef JUDGE_SNAPSHOT_H
#define JUDGE_SNAPSHOT_H

#include "judge/route.h"

static inline bool snapshot_is_empty(const coproto_packet *received) {
    return coproto_describe(received->type)->entries != NULL && received->npc_count == 0;
}

/* Catch-up need not be complete. An empty copy is not judged here: what it lacks stays owed. */
breach snapshot_breach(judge *self, const delivery *route, const coproto_packet *received, time_span during,
                       bool as_catch_up);
breach snapshot_absence(judge *self, const delivery *route, time_span during);

#endif
