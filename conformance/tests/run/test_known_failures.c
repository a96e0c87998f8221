#include "run/known_failures.h"

#include "results/conclusion.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void add_failure(run_results *results, coproto_rule about, coproto_rule named,
                        coproto_rule other_suspect) {
    case_result failed = {.name = string_printf("case %zu", results->cases.count), .aim.first_rule = about};
    rule_set_add(&failed.aim.rules, about);
    finding found = {.rule = named, .message = "", .expected = "", .actual = ""};
    rule_set_add(&found.suspects, named);
    rule_set_add(&found.suspects, other_suspect);
    case_result_add_finding(&failed, &found, (wire_steps){0});
    LIST_ADD(results->cases, failed);
}

/* The list has HST-4, which fails a case of its own. Another case has a finding under WLD-1. */
static verdict verdict_with(coproto_rule about, coproto_rule other_suspect) {
    known_failures list = {0};
    rule_set_add(&list.rules, COPROTO_HST_4);
    run_results results = {0};
    add_failure(&results, COPROTO_HST_4, COPROTO_HST_4, COPROTO_HST_4);
    add_failure(&results, about, COPROTO_WLD_1, other_suspect);
    LIST_ADD(results.cases, (case_result){.name = string_printf("passes")});
    known_failures_apply(&list, &(scenario_list){0}, &results);
    assert_true(results.cases.items[0].is_known);
    verdict outcome = run_results_verdict(&results);
    run_results_free(&results);
    return outcome;
}

static void a_listed_rule_covers_its_effects_in_cases_about_other_rules(void **state) {
    (void)state;
    assert_int_equal(verdict_with(COPROTO_CMB_1, COPROTO_HST_4), VERDICT_PASS);
    assert_int_equal(verdict_with(COPROTO_CMB_1, COPROTO_WLD_2), VERDICT_FAIL);
    assert_int_equal(verdict_with(COPROTO_WLD_1, COPROTO_HST_4), VERDICT_FAIL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_listed_rule_covers_its_effects_in_cases_about_other_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
