#include "rule_ids.h"

#include <stdio.h>

scenario_aim aim_at(const char *ids) {
    scenario_aim aim = {0};
    char id[16];
    for (int length = 0; sscanf(ids, "%15s%n", id, &length) == 1; ids += length) {
        coproto_rule rule = coproto_rule_find(id);
        memory_require(rule != COPROTO_RULE_NONE);
        rule_set_add(&aim.rules, rule);
        aim.first_rule = aim.first_rule == COPROTO_RULE_NONE ? rule : aim.first_rule;
    }
    return aim;
}

finding suspecting(const char *ids) {
    scenario_aim listed = aim_at(ids);
    return (finding){.rule = listed.first_rule, .suspects = listed.rules};
}
