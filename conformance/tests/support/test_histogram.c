#include "support/histogram.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void assert_quantile(const histogram *counted, double share, coproto_time exact) {
    assert_in_range(histogram_quantile(counted, share), exact, exact + exact * 3 / 100);
}

static void quantiles_are_at_most_three_percent_too_high(void **state) {
    (void)state;
    histogram counted = {0};
    for (coproto_time i = 1000; i > 0; i--) {
        histogram_add(&counted, i * COPROTO_MILLISECOND);
    }
    assert_quantile(&counted, 0.5, 500 * COPROTO_MILLISECOND);
    assert_quantile(&counted, 0.99, 990 * COPROTO_MILLISECOND);
    assert_quantile(&counted, 1, COPROTO_SECOND);
}

static void one_slow_in_a_hundred_is_past_the_99th_percentile_and_two_are_not(void **state) {
    (void)state;
    histogram counted = {0};
    for (int i = 0; i < 99; i++) {
        histogram_add(&counted, COPROTO_MILLISECOND);
    }
    histogram_add(&counted, COPROTO_SECOND);
    assert_quantile(&counted, 0.99, COPROTO_MILLISECOND);
    histogram_add(&counted, COPROTO_SECOND);
    assert_quantile(&counted, 0.99, COPROTO_SECOND);
    assert_quantile(&counted, 0.5, COPROTO_MILLISECOND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_at_most_three_percent_too_high),
        cmocka_unit_test(one_slow_in_a_hundred_is_past_the_99th_percentile_and_two_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
