#include "naming/causes.h"

static rule_set named_rules(const played_case *cases, size_t count) {
    rule_set named = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < cases[i].findings->count; k++) {
            rule_set_add(&named, cases[i].findings->items[k].rule);
        }
    }
    return named;
}

/* How many findings of `effect`, or of any rule, have `cause` as a suspect. */
static size_t explained(const played_case *cases, size_t count, coproto_rule cause, coproto_rule effect) {
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < cases[i].findings->count; k++) {
            const finding *found = &cases[i].findings->items[k];
            sum += (effect == COPROTO_RULE_NONE || found->rule == effect) &&
                   (found->rule == cause || rule_set_has(&found->suspects, cause));
        }
    }
    return sum;
}

cause_order order_causes(const played_case *cases, size_t count) {
    rule_set named = named_rules(cases, count);
    rule_set placed = {0};
    cause_order order = {0};
    for (;;) {
        coproto_rule cause = COPROTO_RULE_NONE;
        size_t most = 0;
        FOR_EACH_RULE(rule) {
            if (rule_set_has(&named, rule) && !rule_set_has(&placed, rule) &&
                explained(cases, count, rule, COPROTO_RULE_NONE) > most) {
                cause = rule;
                most = explained(cases, count, rule, COPROTO_RULE_NONE);
            }
        }
        if (cause == COPROTO_RULE_NONE) {
            return order;
        }
        rule_set_add(&placed, cause);
        order.items[order.count++] = (broken_rule){.rule = cause};
        FOR_EACH_RULE(rule) {
            if (rule_set_has(&named, rule) && !rule_set_has(&placed, rule) &&
                explained(cases, count, cause, rule) == explained(cases, count, rule, rule)) {
                rule_set_add(&placed, rule);
                order.items[order.count++] = (broken_rule){.rule = rule, .effect_of = cause};
            }
        }
    }
}
