#include "naming/causes.h"
#include "rule_ids.h"
#include "support/text.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { MOST_CASES = 128 };

/* So many cases, about these rules, with a finding of these suspects. The first suspect is its name. */
typedef struct {
    size_t count;
    const char *about;
    const char *suspects; /* NULL if they passed */
} cases_alike;

/* As in "INT-2 INT-5<INT-2", where INT-5 is an effect of INT-2. */
static void assert_order(const played_case *cases, size_t count, const char *expected) {
    cause_order order = order_causes(cases, count);
    text written = {0};
    for (size_t i = 0; i < order.count; i++) {
        text_printf(&written, "%s%s", i > 0 ? " " : "", coproto_rule_id(order.items[i].rule));
        if (order.items[i].effect_of != COPROTO_RULE_NONE) {
            text_printf(&written, "<%s", coproto_rule_id(order.items[i].effect_of));
        }
    }
    assert_string_equal(text_string(&written), expected);
    text_free(&written);
}

/* Every expectation is tried with each case as the first, forward and backward. */
static void assert_run(const char *expected, const cases_alike *rows, size_t row_count) {
    finding findings[MOST_CASES];
    finding_list lists[MOST_CASES];
    played_case cases[MOST_CASES];
    size_t count = 0;
    for (const cases_alike *row = rows; row < rows + row_count; row++) {
        for (size_t i = 0; i < row->count; i++, count++) {
            assert_true(count < MOST_CASES);
            findings[count] = suspecting(row->suspects != NULL ? row->suspects : "");
            lists[count] = (finding_list){.items = &findings[count], .count = row->suspects != NULL};
            cases[count] = (played_case){aim_at(row->about), &lists[count]};
        }
    }
    for (size_t first = 0; first < count; first++) {
        played_case forward[MOST_CASES];
        played_case backward[MOST_CASES];
        for (size_t i = 0; i < count; i++) {
            forward[i] = backward[count - 1 - i] = cases[(first + i) % count];
        }
        assert_order(forward, count, expected);
        assert_order(backward, count, expected);
    }
}

#define ASSERT_RUN(expected, ...)                                                                            \
    assert_run(expected, (cases_alike[]){__VA_ARGS__}, COUNT_OF(((cases_alike[]){__VA_ARGS__})))

static void a_run_without_findings_has_no_causes(void **state) {
    (void)state;
    assert_order(NULL, 0, "");
    ASSERT_RUN("", {3, "TRN-1", NULL});
}

/* Nothing goes to a client without a scope. Only INT-4 explains the lost snapshots as well as the transforms.
 */
static void the_cause_explains_the_most_findings(void **state) {
    (void)state;
    ASSERT_RUN("INT-4 TRN-1<INT-4 NPC-2<INT-4", {4, "INT-4", "INT-4 TRN-1"}, {8, "TRN-1", "TRN-1 INT-4"},
               {6, "NPC-2", "NPC-2 INT-4"});
}

/* A hit on an unknown id goes to everyone. Were CMB-1 broken, hits on known ids would stray too. */
static void a_rule_whose_own_cases_mostly_pass_is_an_effect(void **state) {
    (void)state;
    ASSERT_RUN("CMB-6 CMB-1<CMB-6", {4, "CMB-6", "CMB-6 CMB-1"}, {6, "CMB-1", "CMB-1 CMB-6"},
               {30, "CMB-1", NULL});
}

/* The relay is full too soon. A case that tests something else and trips over that is not SES-2's own. */
static void only_a_cases_first_rule_is_its_own(void **state) {
    (void)state;
    ASSERT_RUN("SES-6 SES-2<SES-6", {2, "SES-6", "SES-6 SES-2"}, {10, "TRN-1 SES-2", "SES-2 SES-6"},
               {10, "SES-2", NULL});
}

static void unrelated_faults_are_both_causes(void **state) {
    (void)state;
    ASSERT_RUN("INT-2 INT-5<INT-2 HST-4 HST-3<HST-4", {3, "HST-4", "HST-4 HST-3"},
               {1, "HST-3", "HST-3 HST-4"}, {5, "HST-3", NULL}, {8, "INT-2", "INT-2 INT-5"},
               {2, "INT-5", "INT-5 INT-2"}, {9, "INT-5", NULL});
}

/* A radius that is too small loses transforms, but cannot send one back to its sender. */
static void one_unexplained_finding_makes_a_rule_a_cause(void **state) {
    (void)state;
    ASSERT_RUN("INT-2 TRN-1", {8, "INT-2", "INT-2 TRN-1"}, {2, "TRN-1", "TRN-1 INT-2"}, {1, "TRN-1", "TRN-1"},
               {20, "TRN-1", NULL});
}

/* INT-5 could be behind the lost transforms too, but INT-2 has accounted for them. */
static void a_finding_speaks_for_one_cause_only(void **state) {
    (void)state;
    ASSERT_RUN("INT-2 WLD-2 INT-5", {10, "INT-2", "INT-2 INT-5"}, {1, "INT-5", "INT-5"}, {3, "INT-5", NULL},
               {3, "WLD-2", "WLD-2"});
}

/* It is the MUST that fails the run. */
static void a_must_comes_before_any_should(void **state) {
    (void)state;
    ASSERT_RUN("SES-3 SES-9", {20, "SES-9", "SES-9"}, {1, "SES-3", "SES-3"}, {8, "SES-3", NULL});
}

/* FRM-2 is a suspect of every loss. */
static void a_rule_that_names_no_finding_is_not_listed(void **state) {
    (void)state;
    ASSERT_RUN("WLD-1 CMB-1", {2, "WLD-1", "WLD-1 FRM-2"}, {1, "CMB-1", "CMB-1 FRM-2"});
}

static void rules_that_explain_each_other_equally_keep_the_tables_order(void **state) {
    (void)state;
    ASSERT_RUN("FRM-2 FRM-8<FRM-2", {1, "FRM-8", "FRM-8 FRM-2"}, {1, "FRM-2", "FRM-2 FRM-8"});
}

static void an_audit_is_one_case_about_no_rule(void **state) {
    (void)state;
    finding findings[] = {suspecting("TRN-1 INT-4"), suspecting("HST-8"), suspecting("INT-4 TRN-1"),
                          suspecting("INT-4 NPC-2")};
    finding_list list = {.items = findings, .count = COUNT_OF(findings)};
    assert_order(&(played_case){.findings = &list}, 1, "INT-4 TRN-1<INT-4 HST-8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_without_findings_has_no_causes),
        cmocka_unit_test(the_cause_explains_the_most_findings),
        cmocka_unit_test(a_rule_whose_own_cases_mostly_pass_is_an_effect),
        cmocka_unit_test(only_a_cases_first_rule_is_its_own),
        cmocka_unit_test(unrelated_faults_are_both_causes),
        cmocka_unit_test(one_unexplained_finding_makes_a_rule_a_cause),
        cmocka_unit_test(a_finding_speaks_for_one_cause_only),
        cmocka_unit_test(a_must_comes_before_any_should),
        cmocka_unit_test(a_rule_that_names_no_finding_is_not_listed),
        cmocka_unit_test(rules_that_explain_each_other_equally_keep_the_tables_order),
        cmocka_unit_test(an_audit_is_one_case_about_no_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
