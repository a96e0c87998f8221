/* How long the driver listens after a step, by the simulated link's clock. */
#include "driver/driver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define WORLD "{\"type\":\"worldState\",\"gameHour\":12,\"gameDaysPassed\":$n}\n"

enum { TICK = 50, SETTLE = 75, MARGIN = SETTLE - TICK };

/* The milliseconds from the first event of line 2 to the first of a later line that a client caused. */
static coproto_time time_after(const char *step, const char *rest) {
    drive_settings settings = {
        .judging = {.limits = coproto_limits_standard(), .deadline = JUDGE_DEADLINE, .fresh_relay = true},
        .settle = SETTLE * COPROTO_MILLISECOND,
        .delay = TICK * COPROTO_MILLISECOND,
    };
    target relay = {.kind = TARGET_SIMULATED, .limits = settings.judging.limits};
    relay.limits.max_players = 4;
    scenario_list list = {0};
    text source = {0};
    text error = {0};
    text_printf(&source, "join host1 guest other\n%s%s", step, rest);
    assert_true(script_read_text("t", source.bytes, source.length, &settings.judging.limits, &list, &error));
    relay_link *link = link_start(&relay, &error);
    drive_outcome outcome;
    driver_play(&list.items[0], link, &settings, &outcome);
    assert_true(outcome.played_out);
    coproto_time began = 0;
    /* Without a later step, that is when the clients began to leave. */
    coproto_time ended = link_now(link) - settings.settle;
    for (size_t i = outcome.record.events.count; i-- > 0;) {
        const event *each = &outcome.record.events.items[i];
        bool is_action = each->kind != EVENT_SETTLED && each->kind != EVENT_RECEIVE;
        began = is_action && each->place == 2 ? each->time : began;
        ended = is_action && each->place > 2 ? each->time : ended;
    }
    link_stop(link);
    drive_outcome_free(&outcome);
    scenario_list_free(&list);
    text_free(&source);
    return (ended - began) / COPROTO_MILLISECOND;
}

static void a_marker_leaves_only_the_margin(void **state) {
    (void)state;
    assert_int_equal(time_after("host1 > " WORLD, "host1 > " WORLD), MARGIN);
    assert_int_equal(time_after("join fourth\n", "host1 > " WORLD), MARGIN);
    assert_int_equal(time_after("other close\n", "host1 > " WORLD), MARGIN);
}

static void anything_without_a_marker_takes_the_settle_time(void **state) {
    (void)state;
    assert_int_equal(time_after("guest > " WORLD, "host1 > " WORLD), SETTLE);
    assert_int_equal(time_after("host1 guest > " WORLD, "host1 > " WORLD), SETTLE);
    assert_int_equal(time_after("guest >> {\n", "host1 > " WORLD), SETTLE);
    assert_int_equal(time_after("guest > {\"type\":\"hello\",\"protocolVersion\":2}\n", "host1 > " WORLD),
                     SETTLE);
}

static void no_marker_proves_silence(void **state) {
    (void)state;
    assert_int_equal(time_after("host1 > " WORLD, "host1 !< $sent\nhost1 > " WORLD), SETTLE);
    assert_int_equal(time_after("host1 > " WORLD, "guest close\n"), SETTLE);
    assert_int_equal(time_after("host1 > " WORLD, "together\nhost1 > " WORLD "guest stall\nend\n"), SETTLE);
}

static void the_end_waits_for_a_packet_that_is_a_tick_late(void **state) {
    (void)state;
    assert_true(time_after("host1 > " WORLD, "") > 2 * TICK);
    assert_true(time_after("guest > " WORLD, "") > 2 * TICK);
}

static void a_timetable_counts_from_its_clock(void **state) {
    (void)state;
    const char *rest = "start-clock\nwait 1s\nwait-until 3s\nhost1 > " WORLD;
    assert_int_equal(time_after("guest > " WORLD, rest), SETTLE + 3000 + MARGIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_marker_leaves_only_the_margin),
        cmocka_unit_test(anything_without_a_marker_takes_the_settle_time),
        cmocka_unit_test(no_marker_proves_silence),
        cmocka_unit_test(the_end_waits_for_a_packet_that_is_a_tick_late),
        cmocka_unit_test(a_timetable_counts_from_its_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
