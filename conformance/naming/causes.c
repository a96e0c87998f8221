#include "naming/causes.h"

#include <math.h>

/* What the cases say about one rule. */
typedef struct {
    size_t named;                  /* findings under it */
    size_t explained;              /* findings, under any rule, of which it is a suspect */
    size_t own_failed, own_passed; /* of the cases that are mainly about it */
    rule_set fail_to_explain;      /* the rules that are no suspect of some finding under it */
} evidence;

static void add_finding(evidence *of, const finding *found) {
    of[found->rule].named++;
    FOR_EACH_RULE(rule) {
        if (rule == found->rule || rule_set_has(&found->suspects, rule)) {
            of[rule].explained++;
        } else {
            rule_set_add(&of[found->rule].fail_to_explain, rule);
        }
    }
}

/* Findings under a rule that has its place in the order are accounted for, and say nothing of the rest. */
static void add_case(evidence *of, const played_case *played, const rule_set *placed) {
    evidence *own = &of[played->aim.first_rule];
    own->own_passed += played->findings->count == 0;
    own->own_failed += finding_list_under(played->findings, played->aim.first_rule) != NULL;
    for (size_t i = 0; i < played->findings->count; i++) {
        if (!rule_set_has(placed, played->findings->items[i].rule)) {
            add_finding(of, &played->findings->items[i]);
        }
    }
}

/* Above all, a cause explains the findings. Next, the cases that were written to show it fail; a rule with
 * none is at even odds. How often it is named counts least, since that grows with the number of its cases. */
static double weight(const evidence *of) {
    double failing = ((double)of->own_failed + 0.5) / (double)(of->own_failed + of->own_passed + 1);
    return pow((double)of->explained, 2) * failing * sqrt((double)of->named);
}

static bool is_likelier(const evidence *of, coproto_rule rule, coproto_rule other) {
    coproto_level level = coproto_rule_level(rule);
    coproto_level other_level = coproto_rule_level(other);
    return level != other_level ? level > other_level : weight(&of[rule]) > weight(&of[other]);
}

/* The likeliest rule still to be placed that `cause`, if any, explains in full. The table's order breaks
 * ties. */
static coproto_rule next_rule(const evidence *of, const rule_set *placed, coproto_rule cause) {
    coproto_rule best = COPROTO_RULE_NONE;
    FOR_EACH_RULE(rule) {
        if (of[rule].named > 0 && !rule_set_has(placed, rule) &&
            !rule_set_has(&of[rule].fail_to_explain, cause) &&
            (best == COPROTO_RULE_NONE || is_likelier(of, rule, best))) {
            best = rule;
        }
    }
    return best;
}

cause_order order_causes(const played_case *cases, size_t count) {
    cause_order order = {0};
    rule_set placed = {0};
    for (;;) {
        evidence of[COPROTO_RULE_LIMIT] = {0};
        for (size_t i = 0; i < count; i++) {
            add_case(of, &cases[i], &placed);
        }
        coproto_rule cause = next_rule(of, &placed, COPROTO_RULE_NONE);
        if (cause == COPROTO_RULE_NONE) {
            return order;
        }
        for (coproto_rule rule = cause; rule != COPROTO_RULE_NONE; rule = next_rule(of, &placed, cause)) {
            rule_set_add(&placed, rule);
            order.items[order.count++] =
                (broken_rule){.rule = rule, .effect_of = rule == cause ? COPROTO_RULE_NONE : cause};
        }
    }
}
