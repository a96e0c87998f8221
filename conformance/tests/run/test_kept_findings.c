#include "run/kept_findings.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* `wanted` has a letter for each finding: k if it is kept, and - if not. */
static void assert_kept(const char *wanted, finding *findings, size_t count) {
    char kept[8] = "";
    for (size_t i = 0; i < count; i++) {
        rule_set_add(&findings[i].suspects, findings[i].rule);
    }
    for (size_t i = 0; i < count; i++) {
        kept[i] = finding_is_kept(&(finding_list){findings, count, count}, i) ? 'k' : '-';
    }
    assert_string_equal(kept, wanted);
}

#define KEEPS(wanted, ...) assert_kept(wanted, (finding[]){__VA_ARGS__}, COUNT_OF(((finding[]){__VA_ARGS__})))
#define AT(moment, id) .time = (moment), .rule = COPROTO_##id

static void only_the_earliest_must_is_kept(void **state) {
    (void)state;
    KEEPS("-k-", {AT(5, TRN_1)}, {AT(3, HST_4)}, {AT(3, HST_4)});
}

static void each_should_is_kept_once(void **state) {
    (void)state;
    KEEPS("kk-", {AT(1, WLD_8)}, {AT(2, TRN_8)}, {AT(3, WLD_8)});
}

static void a_should_that_may_be_an_effect_of_the_must_is_dropped(void **state) {
    (void)state;
    KEEPS("kk-", {AT(1, WLD_8)}, {AT(2, TRN_1)}, {AT(3, TRN_8)});
    KEEPS("k-k", {AT(2, WLD_8)}, {AT(2, SES_11), .overdue = true}, {AT(2, HST_4), .overdue = true});
    KEEPS("-kk", {AT(3, WLD_8)}, {AT(1, WLD_8)}, {AT(2, TRN_1)});
}

static void a_doubt_is_not_lost_behind_an_earlier_finding(void **state) {
    (void)state;
    KEEPS("-k-", {AT(1, SES_12)}, {AT(2, SES_12), .in_doubt = COPROTO_INT_2},
          {AT(3, SES_12), .in_doubt = COPROTO_CMB_3});
}

static void a_should_that_stood_in_for_the_broken_must_is_dropped(void **state) {
    (void)state;
    KEEPS("-k", {AT(1, SES_12), .in_doubt = COPROTO_INT_2}, {AT(2, INT_2)});
    KEEPS("kk", {AT(1, SES_12), .in_doubt = COPROTO_INT_2}, {AT(2, TRN_2)});
}

static void a_should_that_a_certain_one_explains_is_dropped(void **state) {
    (void)state;
    finding either = {AT(2, SES_12), .suspects = rule_set_of(COPROTO_NPC_5)};
    KEEPS("k-", {AT(1, NPC_5)}, either);
    KEEPS("k-k", {AT(1, NPC_5)}, either, {AT(3, SES_12)});
    KEEPS("kk", {AT(1, NPC_5), .suspects = rule_set_of(COPROTO_SES_12)}, either);
    KEEPS("kk", {AT(1, WLD_8)}, either);
}

static void only_what_several_shoulds_would_explain_is_ambiguous(void **state) {
    (void)state;
    finding found[] = {{AT(1, NPC_4), .suspects = rule_set_of(COPROTO_TRN_10)},
                       {AT(2, TRN_10)},
                       {AT(3, TRN_1), .suspects = rule_set_of(COPROTO_INT_2)}};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        rule_set_add(&found[i].suspects, found[i].rule);
    }
    finding_list all = {found, COUNT_OF(found), COUNT_OF(found)};
    not_judged unjudged = {0};
    findings_drop_ambiguous(&all, &unjudged);
    assert_int_equal(all.count, 2);
    assert_int_equal(found[0].rule, COPROTO_TRN_10);
    assert_int_equal(found[1].rule, COPROTO_TRN_1);
    assert_int_equal(unjudged.packets[NOT_JUDGED_EITHER_SHOULD], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_several_shoulds_would_explain_is_ambiguous),
        cmocka_unit_test(a_should_that_a_certain_one_explains_is_dropped),
        cmocka_unit_test(only_the_earliest_must_is_kept),
        cmocka_unit_test(each_should_is_kept_once),
        cmocka_unit_test(a_should_that_may_be_an_effect_of_the_must_is_dropped),
        cmocka_unit_test(a_doubt_is_not_lost_behind_an_earlier_finding),
        cmocka_unit_test(a_should_that_stood_in_for_the_broken_must_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
