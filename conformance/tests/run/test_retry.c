#include "run/retry.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define DECIDES(decision, ...) assert_int_equal(retry_decide((try_summary){__VA_ARGS__}), decision)
#define FIRST .number = 1, .level = 0
#define SECOND .number = 2, .level = 1
#define THIRD .number = 3, .level = 2
#define FIFTH .number = 5, .level = 2
#define PROVEN .findings = EVIDENCE_TRANSCRIPT

static void a_clean_try_is_accepted(void **state) {
    (void)state;
    DECIDES(RETRY_ACCEPT, FIRST);
    DECIDES(RETRY_ACCEPT, FIRST, .runner_was_late = true, .had_short_deadline = true,
            .outlasted_deadline = true);
}

static void a_skip_is_tried_again_only_if_haste_may_have_caused_it(void **state) {
    (void)state;
    DECIDES(RETRY_ACCEPT, FIRST, .was_skipped = true);
    DECIDES(RETRY_ACCEPT, FIRST, .was_skipped = true, .had_short_deadline = true);
    DECIDES(RETRY_ACCEPT, FIRST, .was_skipped = true, .outlasted_deadline = true);
    DECIDES(RETRY_PLAY_AGAIN, FIRST, .was_skipped = true, .had_short_deadline = true,
            .outlasted_deadline = true);
    DECIDES(RETRY_PLAY_AGAIN, FIRST, .was_skipped = true, .runner_was_late = true);
    DECIDES(RETRY_ACCEPT, SECOND, .was_skipped = true, .runner_was_late = true);
}

static void a_certain_finding_needs_no_second_try(void **state) {
    (void)state;
    DECIDES(RETRY_ACCEPT, FIRST, .findings = EVIDENCE_CERTAIN, .runner_was_late = true,
            .missed_something = true);
}

static void what_rests_on_the_settle_time_has_to_come_back_twice(void **state) {
    (void)state;
    DECIDES(RETRY_PLAY_AGAIN, FIRST, .findings = EVIDENCE_SETTLE_TIME, .on_new_relay = true);
    DECIDES(RETRY_PLAY_AGAIN, SECOND, .findings = EVIDENCE_SETTLE_TIME, .on_new_relay = true);
    DECIDES(RETRY_ACCEPT, THIRD, .findings = EVIDENCE_SETTLE_TIME);
}

static void a_transcript_is_proof_only_of_an_undisturbed_try(void **state) {
    (void)state;
    DECIDES(RETRY_ACCEPT, FIRST, PROVEN, .on_new_relay = true);
    DECIDES(RETRY_PLAY_AGAIN, FIRST, PROVEN, .on_new_relay = true, .had_short_deadline = true);
    DECIDES(RETRY_ACCEPT, SECOND, PROVEN);
}

static void what_earlier_clients_may_have_caused_has_to_come_back(void **state) {
    (void)state;
    DECIDES(RETRY_PLAY_AGAIN, FIRST, PROVEN, .found_at_start = true);
    DECIDES(RETRY_PLAY_AGAIN, .number = 1, .level = 1, PROVEN, .found_at_start = true);
    DECIDES(RETRY_ACCEPT, FIRST, PROVEN, .found_at_start = true, .on_new_relay = true);
    DECIDES(RETRY_ACCEPT, FIRST, PROVEN);
    DECIDES(RETRY_ACCEPT, SECOND, PROVEN, .found_at_start = true);
}

static void a_deadline_has_to_be_missed_twice(void **state) {
    (void)state;
    DECIDES(RETRY_PLAY_AGAIN, FIRST, PROVEN, .on_new_relay = true, .missed_something = true);
    DECIDES(RETRY_ACCEPT, SECOND, PROVEN, .missed_something = true);
}

static void a_late_runner_proves_nothing_and_gives_up_in_the_end(void **state) {
    (void)state;
    DECIDES(RETRY_PLAY_AGAIN, THIRD, PROVEN, .runner_was_late = true);
    DECIDES(RETRY_GIVE_UP, FIFTH, PROVEN, .runner_was_late = true);
    DECIDES(RETRY_ACCEPT, FIFTH, PROVEN);
}

static void an_exit_needs_no_second_try(void **state) {
    (void)state;
    DECIDES(RETRY_ACCEPT, FIRST, .relay = RELAY_DOWN, .can_restart = true, .runner_was_late = true);
    DECIDES(RETRY_ACCEPT, FIRST, .relay = RELAY_DOWN);
}

static void a_hang_has_to_come_back_on_a_new_relay(void **state) {
    (void)state;
    DECIDES(RETRY_PLAY_AGAIN, FIRST, .relay = RELAY_SILENT, .can_restart = true, PROVEN,
            .on_new_relay = true);
    DECIDES(RETRY_PLAY_AGAIN, THIRD, .relay = RELAY_SILENT, .can_restart = true);
    DECIDES(RETRY_ACCEPT, SECOND, .relay = RELAY_SILENT, .can_restart = true, .has_hung_before = true);
    DECIDES(RETRY_GIVE_UP, FIFTH, .relay = RELAY_SILENT, .can_restart = true);
}

static void a_hang_is_probed_longer_where_a_new_relay_would_not_tell(void **state) {
    (void)state;
    DECIDES(RETRY_PROBE_LONGER, FIRST, .relay = RELAY_SILENT);
    DECIDES(RETRY_PROBE_LONGER, FIRST, .relay = RELAY_SILENT, .can_restart = true, .was_out_before = true);
    DECIDES(RETRY_PROBE_LONGER, FIRST, .relay = RELAY_SILENT, .can_restart = true, .has_hang_vanished = true);
    DECIDES(RETRY_PLAY_AGAIN, FIRST, .relay = RELAY_SILENT, .can_restart = true, .has_hang_vanished = true,
            .on_new_relay = true);
    DECIDES(RETRY_PLAY_AGAIN, FIRST, .relay = RELAY_PAUSED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clean_try_is_accepted),
        cmocka_unit_test(a_skip_is_tried_again_only_if_haste_may_have_caused_it),
        cmocka_unit_test(a_certain_finding_needs_no_second_try),
        cmocka_unit_test(what_rests_on_the_settle_time_has_to_come_back_twice),
        cmocka_unit_test(a_transcript_is_proof_only_of_an_undisturbed_try),
        cmocka_unit_test(what_earlier_clients_may_have_caused_has_to_come_back),
        cmocka_unit_test(a_deadline_has_to_be_missed_twice),
        cmocka_unit_test(a_late_runner_proves_nothing_and_gives_up_in_the_end),
        cmocka_unit_test(an_exit_needs_no_second_try),
        cmocka_unit_test(a_hang_has_to_come_back_on_a_new_relay),
        cmocka_unit_test(a_hang_is_probed_longer_where_a_new_relay_would_not_tell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
