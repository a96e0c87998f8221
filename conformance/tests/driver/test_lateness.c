/* A play's outcome says how late its link was, since no finding of a late play is trusted. */
#include "driver/driver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static coproto_time lateness_with(coproto_time lag) {
    static const char SCRIPT[] = "open alice";
    target relay = {.kind = TARGET_SIMULATED, .limits = coproto_limits_standard(), .network.lag = lag};
    relay.limits.transport = COPROTO_MESSAGES;
    drive_settings settings = {.judging = {.limits = relay.limits, .deadline = 10 * JUDGE_DEADLINE}};
    scenario_list list = {0};
    text error = {0};
    assert_true(script_read_text("t", SCRIPT, strlen(SCRIPT), &relay.limits, &list, &error));
    relay_link *link = link_start(&relay, &error);
    drive_outcome outcome;
    driver_play(&list.items[0], link, &settings, &outcome);
    coproto_time lateness = outcome.lateness;
    drive_outcome_free(&outcome);
    link_stop(link);
    scenario_list_free(&list);
    return lateness;
}

static void a_handshake_that_takes_seconds_makes_the_play_late(void **state) {
    (void)state;
    assert_int_equal(lateness_with(10 * COPROTO_MILLISECOND), 0);
    assert_true(lateness_with(COPROTO_SECOND) > COPROTO_SECOND);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_handshake_that_takes_seconds_makes_the_play_late)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
