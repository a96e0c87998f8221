/* From a moment of a capture to a short script that breaks a rule on a relay. */
#ifndef EXPLORE_CAPTURE_SHRINKING_H
#define EXPLORE_CAPTURE_SHRINKING_H

#include "explore/triage.h"
#include "replay/plan.h"
#include "run/plan.h"

typedef struct {
    const replay_plan *of;
    uint64_t place;    /* where the rule was seen broken */
    coproto_rule rule; /* the relay may show the fault under another */
    coproto_time duration;
} capture_fault;

/* Plays ever more of what led up to the place, and shrinks the first of that which shows a fault. Unless the
 * result is TRIAGE_CONFIRMED, there is no script. `error` gets the cause if the relay cannot be tested. */
triage_result capture_shrink(const run_plan *plan, capture_fault fault, text *script, text *error);

#endif
