#include "results/by_rule.h"

#include <stdlib.h>

/* A new failure comes first. A case that is about the rule shows it best, if its transcript was kept. */
static int fitness(const case_result *result, coproto_rule rule) {
    return 4 * !result->is_known + 2 * (result->record.events.count > 0) + rule_set_has(&result->rules, rule);
}

static breach breach_of(const run_results *results, coproto_rule rule) {
    breach made = {0};
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *result = &results->cases.items[i];
        const finding *found = finding_list_under(&result->findings, rule);
        if (found != NULL && (made.shown == NULL || fitness(result, rule) > fitness(made.shown, rule))) {
            made.shown = result;
            made.found = found;
        }
    }
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *result = &results->cases.items[i];
        if (result != made.shown && finding_list_under(&result->findings, rule) != NULL) {
            LIST_ADD(made.others, result->name);
        }
    }
    return made;
}

static void add_breaches(rule_standing *standing, const run_results *results, coproto_level level) {
    FOR_EACH_RULE(rule) {
        breach made = coproto_rule_level(rule) == level ? breach_of(results, rule) : (breach){0};
        if (made.shown != NULL) {
            LIST_ADD(standing->breaches, made);
            rule_set_add(&standing->broken, rule);
        }
    }
}

static rule_set rules_reached(const run_results *results) {
    rule_set reached = {0};
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *result = &results->cases.items[i];
        if (result->outcome == VERDICT_PASS || result->outcome == VERDICT_WARN) {
            rule_set_merge(&reached, &result->rules);
            rule_set_merge(&reached, &result->reached);
        }
    }
    return reached;
}

rule_standing rule_standing_of(const run_results *results) {
    rule_standing standing = {0};
    add_breaches(&standing, results, COPROTO_MUST);
    add_breaches(&standing, results, COPROTO_SHOULD);
    rule_set reached = rules_reached(results);
    FOR_EACH_RULE(rule) {
        if (coproto_rule_binds_relay(rule) && !rule_set_has(&standing.broken, rule)) {
            rule_set_add(rule_set_has(&reached, rule) ? &standing.held : &standing.untested, rule);
        }
    }
    return standing;
}

void rule_standing_free(rule_standing *standing) {
    for (size_t i = 0; i < standing->breaches.count; i++) {
        free(standing->breaches.items[i].others.items);
    }
    free(standing->breaches.items);
    *standing = (rule_standing){0};
}

size_t rule_count(const rule_set *rules) {
    size_t count = 0;
    FOR_EACH_RULE(rule) {
        count += rule_set_has(rules, rule);
    }
    return count;
}
