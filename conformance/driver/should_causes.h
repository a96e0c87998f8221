/* Whether a broken SHOULD accounts for an expectation that a script did not have met. It does only where that
 * very breach could cause it, to that client, at that time. */
#ifndef DRIVER_SHOULD_CAUSES_H
#define DRIVER_SHOULD_CAUSES_H

#include "transcript/finding.h"
#include "transcript/transcript.h"

#include <coproto/packet.h>

typedef struct {
    symptom seen;      /* SYMPTOM_WRONG_RECIPIENT for a forbidden packet */
    coproto_type type; /* of the packet that is missing or forbidden, or COPROTO_NO_PACKET */
    uint32_t connection;
    coproto_rule at_stake;
    /* The last step that did something. */
    coproto_time step_began;
    uint64_t step_place;
} unmet_expectation;

/* Ordered by weight. */
typedef enum {
    CAUSE_NONE,
    CAUSE_POSSIBLE, /* only a try without the step at `place` can tell */
    CAUSE_CERTAIN   /* the judge saw the same thing */
} cause_weight;

typedef struct {
    cause_weight weight;
    uint64_t place;
} should_cause;

/* `has_unlisted`: the rule was also broken where the judge kept no finding of it. */
should_cause should_cause_of(const unmet_expectation *unmet, const finding *should, bool has_unlisted,
                             const transcript *record);

#endif
