/* Sessions that play what led up to a moment of a capture, for the shrinker. Each starts further back than
 * the last. */
#ifndef REPLAY_LEAD_UPS_H
#define REPLAY_LEAD_UPS_H

#include "generator/session.h"
#include "replay/plan.h"

typedef LIST(session) session_list;

/* The caller frees the sessions and the list. */
session_list lead_ups_to(const replay_plan *plan, coproto_time moment);

#endif
