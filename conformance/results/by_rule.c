#include "results/by_rule.h"

#include "naming/causes.h"
#include "results/crash_signature.h"

#include <stdlib.h>
#include <string.h>

/* A new failure comes first, then one with a short script, one that puts a MUST in doubt, one with a wire to
 * show, and a case that is about the rule. */
static int fitness(occurrence candidate) {
    return 16 * !candidate.in->is_known +
           8 * (case_result_script(candidate.in, candidate.found->rule) != NULL) +
           4 * (candidate.found->in_doubt != COPROTO_RULE_NONE) +
           2 * (case_result_wire(candidate.in, candidate.found)->count > 0) +
           rule_set_has(&candidate.in->aim.rules, candidate.found->rule);
}

static void put_fittest_first(breach *made) {
    occurrence *all = made->occurrences.items;
    size_t best = 0;
    for (size_t i = 1; i < made->occurrences.count; i++) {
        best = fitness(all[i]) > fitness(all[best]) ? i : best;
    }
    if (best > 0) {
        occurrence fittest = all[best];
        memmove(all + 1, all, best * sizeof *all);
        all[0] = fittest;
    }
}

static text signature_of(occurrence each) {
    text signature = {0};
    bool went_down = each.found->rule == COPROTO_FRM_9;
    text_add_string(&signature, went_down && each.found->actual != NULL ? each.found->actual : "");
    crash_signature_add(&signature, each.in->relay_output != NULL ? each.in->relay_output : "", went_down);
    return signature;
}

static void group_by_crash(breach *made) {
    size_t count = made->occurrences.count;
    occurrence *ungrouped = made->occurrences.items;
    text *signatures = memory_new(count * sizeof *signatures);
    for (size_t i = 0; i < count; i++) {
        signatures[i] = signature_of(ungrouped[i]);
    }
    memset(&made->occurrences, 0, sizeof made->occurrences);
    for (size_t first = 0; first < count; first++) {
        if (ungrouped[first].in != NULL) {
            for (size_t i = first; i < count; i++) {
                if (strcmp(text_string(&signatures[i]), text_string(&signatures[first])) == 0) {
                    LIST_ADD(made->occurrences, ungrouped[i]);
                    ungrouped[i].in = NULL;
                }
            }
            LIST_ADD(made->block_ends, made->occurrences.count);
        }
        text_free(&signatures[first]);
    }
    free(signatures);
    free(ungrouped);
}

breach breach_block(const breach *whole, size_t index) {
    size_t start = index > 0 ? whole->block_ends.items[index - 1] : 0;
    breach block = {.rule = whole->rule, .effect_of = whole->effect_of, .is_known = whole->is_known};
    block.occurrences.items = whole->occurrences.items + start;
    block.occurrences.count = whole->block_ends.items[index] - start;
    return block;
}

static breach breach_of(const run_results *results, broken_rule broken) {
    breach made = {.rule = broken.rule, .effect_of = broken.effect_of, .is_known = true};
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *each = &results->cases.items[i];
        for (size_t k = 0; k < each->findings.count; k++) {
            if (each->findings.items[k].rule == broken.rule) {
                LIST_ADD(made.occurrences, (occurrence){each, &each->findings.items[k]});
                made.is_known &= each->is_known;
            }
        }
    }
    put_fittest_first(&made);
    group_by_crash(&made);
    return made;
}

static cause_order causes_of(const run_results *results) {
    LIST(played_case) played = {0};
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *each = &results->cases.items[i];
        if (each->outcome != VERDICT_SKIP || each->findings.count > 0) {
            LIST_ADD(played, (played_case){.aim = each->aim, .findings = &each->findings});
        }
    }
    cause_order order = order_causes(played.items, played.count);
    free(played.items);
    return order;
}

enum { SECTION_OF_CLIENTS = 1, SECTION_OF_KNOWN = 2, SECTION_COUNT = 4 };

/* A cause and its effects stay together, and count as known only if all of them are. */
static int section_of(const breach *all, size_t count, const breach *member) {
    coproto_rule cause = member->effect_of != COPROTO_RULE_NONE ? member->effect_of : member->rule;
    bool is_known = true;
    for (size_t i = 0; i < count; i++) {
        is_known &= all[i].is_known || (all[i].rule != cause && all[i].effect_of != cause);
    }
    return (is_known ? SECTION_OF_KNOWN : 0) + (coproto_rule_binds_relay(cause) ? 0 : SECTION_OF_CLIENTS);
}

static void add_breaches(rule_standing *standing, const run_results *results) {
    cause_order order = causes_of(results);
    breach all[COPROTO_RULE_LIMIT];
    for (size_t i = 0; i < order.count; i++) {
        all[i] = breach_of(results, order.items[i]);
        rule_set_add(&standing->broken, all[i].rule);
    }
    for (int section = 0; section < SECTION_COUNT; section++) {
        for (size_t i = 0; i < order.count; i++) {
            if (section_of(all, order.count, &all[i]) == section) {
                LIST_ADD(standing->breaches, all[i]);
            }
        }
    }
}

static void add_doubts(rule_standing *standing, const breach *broken) {
    for (size_t i = 0; i < broken->occurrences.count; i++) {
        coproto_rule must = broken->occurrences.items[i].found->in_doubt;
        if (must != COPROTO_RULE_NONE && !rule_set_has(&standing->broken, must)) {
            rule_set_add(&standing->in_doubt, must);
        }
    }
}

static rule_set rules_reached(const run_results *results) {
    rule_set reached = results->exercised;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *result = &results->cases.items[i];
        if ((result->outcome == VERDICT_PASS || result->outcome == VERDICT_WARN) && !result->is_cut_short) {
            rule_set_merge(&reached, &result->aim.rules);
            rule_set_merge(&reached, &result->reached);
        }
    }
    return reached;
}

static bool could_be_judged(const run_results *results, coproto_rule rule) {
    if (!coproto_rule_applies(rule, results->limits.transport)) {
        return false;
    }
    return results->kind == RESULTS_OF_AUDIT ? coproto_rule_level(rule) != COPROTO_OPEN
                                             : coproto_rule_binds_relay(rule);
}

rule_standing rule_standing_of(const run_results *results) {
    rule_standing standing = {0};
    add_breaches(&standing, results);
    for (size_t i = 0; i < standing.breaches.count; i++) {
        add_doubts(&standing, &standing.breaches.items[i]);
    }
    rule_set reached = rules_reached(results);
    FOR_EACH_RULE(rule) {
        if (coproto_rule_in_force(rule) == rule && could_be_judged(results, rule) &&
            !rule_set_has(&standing.broken, rule)) {
            bool holds = rule_set_has(&reached, rule) && !rule_set_has(&standing.in_doubt, rule);
            rule_set_add(holds ? &standing.held : &standing.untested, rule);
        }
    }
    return standing;
}

void rule_standing_free(rule_standing *standing) {
    for (size_t i = 0; i < standing->breaches.count; i++) {
        free(standing->breaches.items[i].occurrences.items);
        free(standing->breaches.items[i].block_ends.items);
    }
    free(standing->breaches.items);
    *standing = (rule_standing){0};
}

const breach *rule_standing_breach(const rule_standing *standing, coproto_rule rule) {
    for (size_t i = 0; i < standing->breaches.count; i++) {
        if (standing->breaches.items[i].rule == rule) {
            return &standing->breaches.items[i];
        }
    }
    return NULL;
}

size_t rule_count(const rule_set *rules) {
    size_t count = 0;
    FOR_EACH_RULE(rule) {
        count += rule_set_has(rules, rule);
    }
    return count;
}
