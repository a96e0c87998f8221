#include "rule_ids.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A transform did not reach a peer in its cell. The judge's likeliest comes first. */
#define LOST_TRANSFORM "TRN-1 FRM-1 FRM-2 TRN-3 TRN-4 INT-1"

static const char *named(const char *suspects, const char *scenario_rules) {
    finding found = suspecting(suspects);
    return coproto_rule_id(name_finding(&found, aim_at(scenario_rules)));
}

static void without_a_scenario_the_judge_decides(void **state) {
    (void)state;
    assert_string_equal(named(LOST_TRANSFORM, ""), "TRN-1");
}

/* TRN-4 promises that FFFFFFFF is accepted, and names that input more exactly than TRN-1 does. */
static void the_scenarios_first_rule_outweighs_the_judges_guess(void **state) {
    (void)state;
    assert_string_equal(named(LOST_TRANSFORM, "TRN-4"), "TRN-4");
    assert_string_equal(named(LOST_TRANSFORM, "TRN-4 TRN-1"), "TRN-4");
}

/* No wrong choice of a host loses a transform. */
static void a_rule_that_is_no_suspect_is_never_named(void **state) {
    (void)state;
    assert_string_equal(named(LOST_TRANSFORM, "HST-4"), "TRN-1");
    assert_string_equal(named(LOST_TRANSFORM, "HST-4 INT-1"), "INT-1");
}

static void among_the_further_rules_the_judge_decides(void **state) {
    (void)state;
    assert_string_equal(named(LOST_TRANSFORM, "HST-4 FRM-2 TRN-1"), "TRN-1");
}

static void a_finding_without_suspects_keeps_its_rule(void **state) {
    (void)state;
    assert_int_equal(name_finding(&(finding){.rule = COPROTO_FRM_9}, aim_at("TRN-1")), COPROTO_FRM_9);
}

static void naming_twice_changes_nothing(void **state) {
    (void)state;
    FOR_EACH_RULE(first) {
        scenario_aim aim = aim_at("TRN-3 INT-1");
        aim.first_rule = first;
        rule_set_add(&aim.rules, first);
        finding found = suspecting(LOST_TRANSFORM);
        found.rule = name_finding(&found, aim);
        assert_true(rule_set_has(&found.suspects, found.rule));
        assert_int_equal(name_finding(&found, aim), found.rule);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_scenario_the_judge_decides),
        cmocka_unit_test(the_scenarios_first_rule_outweighs_the_judges_guess),
        cmocka_unit_test(a_rule_that_is_no_suspect_is_never_named),
        cmocka_unit_test(among_the_further_rules_the_judge_decides),
        cmocka_unit_test(a_finding_without_suspects_keeps_its_rule),
        cmocka_unit_test(naming_twice_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
