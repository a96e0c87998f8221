#include "pairs.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* Each has a test_musts_*.c. */
static const char *const FAMILIES[] = {"FRM", "SES", "LIM", "TRN", "INT", "HST", "WLD", "NPC",
                                       "CMB", "AUT", "MOV", "PST", "HIT", "GAM", "MSG"};

typedef struct {
    const char *family;
    const story_pair *pairs;
    size_t count;
} family_pairs;

/* Judges the story without the steps of the side that is `left_out`. */
static judge *judge_without(const char *left_out, const char *const *steps) {
    LIST(const char *) kept = {0};
    const char *side = "both";
    for (; *steps != NULL; steps++) {
        if (strcmp(*steps, "breach") == 0 || strcmp(*steps, "twin") == 0 || strcmp(*steps, "both") == 0) {
            side = *steps;
        } else if (strcmp(side, left_out) != 0) {
            LIST_ADD(kept, *steps);
        }
    }
    LIST_ADD(kept, NULL);
    judge *judging = story_judge(kept.items);
    free(kept.items);
    return judging;
}

static void print_findings(const char *side, const finding_list *findings) {
    print_error("The %s has %u findings.\n", side, (unsigned)findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = &findings->items[i];
        text suspects = {0};
        FOR_EACH_RULE(rule) {
            if (rule_set_has(&found->suspects, rule)) {
                text_printf(&suspects, " %s", coproto_rule_id(rule));
            }
        }
        print_error("  %s (suspects:%s) %s\n", coproto_rule_id(found->rule), text_string(&suspects),
                    found->message);
        text_free(&suspects);
    }
}

static bool breach_is_found(const story_pair *pair) {
    coproto_rule rule = coproto_rule_find(pair->rule);
    judge *judging = judge_without("twin", pair->steps);
    const finding_list *findings = &judge_result(judging)->findings;
    bool is_found = false;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = &findings->items[i];
        is_found |= coproto_rule_level(found->rule) == COPROTO_MUST && rule_set_has(&found->suspects, rule) &&
                    (found->rule == rule || pair->outcome == BREACH_SUSPECTED);
    }
    if (!is_found) {
        print_findings("breach", findings);
    }
    judge_free(judging);
    return is_found;
}

static bool twin_passes(const story_pair *pair) {
    judge *judging = judge_without("breach", pair->steps);
    const finding_list *findings = &judge_result(judging)->findings;
    bool passes = findings->count == 0;
    if (!passes) {
        print_findings("legal story", findings);
    }
    judge_free(judging);
    return passes;
}

static void only_the_breach_is_found(void **state) {
    const story_pair *pair = *state;
    assert_int_not_equal(coproto_rule_find(pair->rule), COPROTO_RULE_NONE);
    bool breach_is_right = pair->outcome == BREACH_NONE || breach_is_found(pair);
    bool twin_is_right = twin_passes(pair);
    assert_true(breach_is_right && twin_is_right);
}

static bool is_of_family(const char *rule, const char *family) {
    return strncmp(rule, family, strlen(family)) == 0 && rule[strlen(family)] == '-';
}

static bool lacks_pair(const char *rule, const family_pairs *own) {
    for (size_t i = 0; i < own->count; i++) {
        if (strcmp(own->pairs[i].rule, rule) == 0 && own->pairs[i].outcome != BREACH_NONE) {
            return false;
        }
    }
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        if (is_of_family(rule, FAMILIES[i])) {
            return is_of_family(rule, own->family);
        }
    }
    return true;
}

static void every_relay_must_has_a_pair(void **state) {
    text lacking = {0};
    FOR_EACH_RULE(rule) {
        if (coproto_rule_level(rule) == COPROTO_MUST && coproto_rule_binds_relay(rule) &&
            lacks_pair(coproto_rule_id(rule), *state)) {
            text_printf(&lacking, "%s ", coproto_rule_id(rule));
        }
    }
    assert_string_equal(text_string(&lacking), "");
    text_free(&lacking);
}

int pairs_run(const story_pair *pairs, size_t count) {
    struct CMUnitTest *tests = memory_new(count * sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        tests[i] = (struct CMUnitTest){.name = pairs[i].clause,
                                       .test_func = only_the_breach_is_found,
                                       .initial_state = (void *)&pairs[i]};
    }
    int failed = _cmocka_run_group_tests("pairs", tests, count, NULL, NULL);
    free(tests);
    return failed;
}

int pairs_run_family(const char *family, const story_pair *pairs, size_t count) {
    family_pairs own = {family, pairs, count};
    const struct CMUnitTest coverage[] = {cmocka_unit_test_prestate(every_relay_must_has_a_pair, &own)};
    return pairs_run(pairs, count) + cmocka_run_group_tests(coverage, NULL, NULL);
}
