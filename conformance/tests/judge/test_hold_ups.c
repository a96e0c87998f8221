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

static void a_second_hold_up_renews_the_excuse(void **state) {
    (void)state;
#define TWO_HOLD_UPS HOLD_UP, STEADY(181, 330), UNANSWERED(331, 360), ANSWERED(331, 360)
    ASSERT_VERDICT("", TWO, TWO_HOLD_UPS, STEADY(361, 440), UNANSWERED(441, 441), STEADY(442, 460));
    ASSERT_VERDICT("LIM-8", TWO, TWO_HOLD_UPS, STEADY(361, 630), UNANSWERED(631, 631), STEADY(632, 640));
}

static void a_hold_up_meets_a_client_whose_lines_go_to_nobody(void **state) {
    (void)state;
#define BOTH(first, last) FOR(first, last, "0> " WORLD(@), "1< " WORLD_OF(1, @), "1> " KEEP_ALIVE, "+7")
#define BOTH_UNANSWERED(first, last) FOR(first, last, "0> " WORLD(@), "1> " KEEP_ALIVE, "+8")
    ASSERT_VERDICT("", TOGETHER, BOTH(1, 150), BOTH_UNANSWERED(151, 180), ANSWERED(151, 180), BOTH(181, 260),
                   "1> " HIT(1, 5));
    ASSERT_VERDICT("LIM-4", TOGETHER, BOTH(1, 260), "1> " HIT(1, 5));
}

static void a_reader_that_catches_up_shows_no_hold_up(void **state) {
    (void)state;
    ASSERT_VERDICT("LIM-4", TOGETHER, BOTH(1, 150), "1 stall", BOTH_UNANSWERED(151, 180), "1 resume",
                   ANSWERED(151, 180), BOTH(181, 260), "1> " HIT(1, 5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drop_is_excused_only_until_the_client_is_served_again),
        cmocka_unit_test(a_hold_up_excuses_nothing_that_is_too_slow_to_pass_the_rate),
        cmocka_unit_test(a_relay_that_falls_ever_further_behind_has_no_excuse),
        cmocka_unit_test(a_second_hold_up_renews_the_excuse),
        cmocka_unit_test(a_hold_up_meets_a_client_whose_lines_go_to_nobody),
        cmocka_unit_test(a_reader_that_catches_up_shows_no_hold_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
