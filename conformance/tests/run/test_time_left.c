#include "run/time_left.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define S COPROTO_SECOND

static void quick_cases_go_on_at_the_pace_so_far(void **state) {
    (void)state;
    const open_case cases[30] = {0};
    assert_int_equal(estimate_time_left(cases, 30, (run_pace){20 * S, 10, 6}), 60 * S);
    assert_int_equal(estimate_time_left(cases, 30, (run_pace){20 * S, 0, 6}), 0);
    assert_int_equal(estimate_time_left(cases, 0, (run_pace){20 * S, 10, 0}), 0);
}

static void pacing_counts_before_it_has_slowed_the_run(void **state) {
    (void)state;
    const open_case cases[] = {{false, 3 * S, 0, 0}, {false, 6 * S, 0, 0}};
    assert_int_equal(estimate_time_left(cases, 2, (run_pace){S, 10, 1}), 9 * S);
}

static void slow_cases_under_way_end_beside_the_quick_ones(void **state) {
    (void)state;
    const open_case cases[] = {
        {true, 60 * S, 20 * S, 0}, {true, 30 * S, 20 * S, 0}, {true, 5 * S, 20 * S, 0}, {0}};
    assert_int_equal(estimate_time_left(cases, 4, (run_pace){20 * S, 20, 4}), 40 * S);
    assert_int_equal(estimate_time_left(cases, 4, (run_pace){50 * S, 1, 4}), 50 * S);
}

static void queued_slow_cases_come_after_and_share_the_lanes(void **state) {
    (void)state;
    const open_case cases[] = {{true, 60 * S, 0, 0}, {true, 40 * S, 0, 0}, {true, 40 * S, 0, 0}, {0}};
    assert_int_equal(estimate_time_left(cases, 4, (run_pace){S, 1, 1}), 141 * S);
    assert_int_equal(estimate_time_left(cases, 4, (run_pace){S, 1, 2}), 71 * S);
    assert_int_equal(estimate_time_left(cases, 4, (run_pace){S, 1, 8}), 61 * S);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_cases_go_on_at_the_pace_so_far),
        cmocka_unit_test(pacing_counts_before_it_has_slowed_the_run),
        cmocka_unit_test(slow_cases_under_way_end_beside_the_quick_ones),
        cmocka_unit_test(queued_slow_cases_come_after_and_share_the_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
