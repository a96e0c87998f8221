/* One fault shows in many cases, under several rules. This puts the likely cause first, and relabels nothing.
 */
#ifndef NAMING_CAUSES_H
#define NAMING_CAUSES_H

#include "naming/name.h"

/* A case that was played to a verdict; leave out those that were skipped. It passed if it has no findings. */
typedef struct {
    scenario_aim aim;
    const finding_list *findings; /* already named */
} played_case;

typedef struct {
    coproto_rule rule;
    coproto_rule effect_of; /* COPROTO_RULE_NONE for a cause */
} broken_rule;

/* Each rule that names a finding, once. A cause is followed by its effects, and an effect has none. */
typedef struct {
    broken_rule items[COPROTO_RULE_LIMIT];
    size_t count;
} cause_order;

/* The order of the cases plays no part. */
cause_order order_causes(const played_case *cases, size_t count);

#endif
