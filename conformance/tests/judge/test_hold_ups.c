/* A relay that was held up finds lines past the rate that were sent within it. */
#include "packets.h"

// clang-format off
/* Each takes 10 ms a line, which is 100 a second. */
#define STEADY(first, last) FOR(first, last, "0> " WORLD(@), "1< " WORLD_OF(1, @), "+8")
#define UNANSWERED(first, last) FOR(first, last, "0> " WORLD(@), "+9")
#define ANSWERED(first, last) FOR(first, last, "1< " WORLD_OF(1, @))
/* The relay stops for 300 ms. */
#define HOLD_UP STEADY(1, 150), UNANSWERED(151, 180), ANSWERED(151, 180)
// clang-format on

static void a_drop_is_excused_only_until_the_client_is_served_again(void **state) {
    (void)state;
    ASSERT_VERDICT("", TWO, HOLD_UP, STEADY(181, 260), UNANSWERED(261, 261), STEADY(262, 300));
    ASSERT_VERDICT("LIM-8", TWO, HOLD_UP, STEADY(181, 450), UNANSWERED(451, 451), STEADY(452, 460));
    ASSERT_VERDICT("LIM-4", TWO, STEADY(1, 260), UNANSWERED(261, 261), STEADY(262, 300));
}

static void a_hold_up_excuses_nothing_that_is_too_slow_to_pass_the_rate(void **state) {
    (void)state;
    ASSERT_VERDICT("LIM-4", TWO, STEADY(1, 50), UNANSWERED(51, 80), ANSWERED(51, 80), UNANSWERED(81, 81),
                   STEADY(82, 100));
}

static void a_relay_that_falls_ever_further_behind_has_no_excuse(void **state) {
    (void)state;
    ASSERT_VERDICT("LIM-4", TWO, STEADY(1, 150), UNANSWERED(151, 200),
                   FOR(151, 198, "1< " WORLD_OF(1, @), "+11"), ANSWERED(200, 200));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drop_is_excused_only_until_the_client_is_served_again),
        cmocka_unit_test(a_hold_up_excuses_nothing_that_is_too_slow_to_pass_the_rate),
        cmocka_unit_test(a_relay_that_falls_ever_further_behind_has_no_excuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
