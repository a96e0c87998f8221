/* Names a finding. Nothing but the finding and its scenario counts, so a shard names what the whole run
 * names. */
#ifndef NAMING_NAME_H
#define NAMING_NAME_H

#include "transcript/finding.h"

/* What a scenario sets out to test. Zeroed, it stands for no scenario, as in an audit. */
typedef struct {
    rule_set rules;
    coproto_rule first_rule; /* the one that it is mainly about */
} scenario_aim;

/* One of the finding's suspects, or else the rule that it has. */
coproto_rule name_finding(const finding *found, scenario_aim aim);

#endif
