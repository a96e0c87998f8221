#include "naming/name.h"

/* A scenario varies what its rules are about and keeps all else plain, so they outweigh the judge's guess. */
coproto_rule name_finding(const finding *found, scenario_aim aim) {
    if (rule_set_has(&found->suspects, aim.first_rule)) {
        return aim.first_rule;
    }
    if (rule_set_has(&aim.rules, found->rule)) {
        return found->rule;
    }
    FOR_EACH_RULE(rule) {
        if (rule_set_has(&found->suspects, rule) && rule_set_has(&aim.rules, rule)) {
            return rule;
        }
    }
    return found->rule;
}
