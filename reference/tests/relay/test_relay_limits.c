#include "bench.h"

#define SECONDS(count) ((count)*COPROTO_SECOND)

static void burst(const bench_client *who, int count) {
    for (int i = 0; i < count; i++) {
        say(who, TRANSFORM);
    }
}

static void a_pending_connection_has_ten_seconds(void **state) {
    (void)state;
    assert_true(next_deadline() == COPROTO_NEVER);
    bench_client *pending = open_pending();
    advance_to(SECONDS(10) - 1);
    say(pending, KEEP_ALIVE);
    assert_false(pending->closed);
    assert_true(next_deadline() == SECONDS(10));
    advance_to(SECONDS(10));
    expect_dismissal(pending);
}

static void only_accepted_packets_restart_the_idle_time(void **state) {
    (void)state;
    bench_client *host = join(), *keeper = join(), *rejected = join();
    advance_to(SECONDS(60) - 1);
    say(host, WORLD_STATE);
    say(keeper, KEEP_ALIVE);
    say(rejected, WORLD_STATE "\njunk");
    assert_int_equal(take_all(rejected), 1);
    advance_to(SECONDS(60));
    expect_dismissal(rejected);
    assert_true(next_deadline() == SECONDS(120) - 1);
}

static void the_excess_of_a_second_is_dropped(void **state) {
    (void)state;
    bench_client *witness = join(), *sender = join();
    advance_to(SECONDS(1));
    burst(sender, 200);
    assert_int_equal(take_all(witness), 120);
    say(witness, TRANSFORM);
    expect(sender, COPROTO_TRANSFORM);
    advance_to(SECONDS(2));
    burst(sender, 1);
    assert_int_equal(take_all(witness), 1);
}

static void the_third_bad_second_in_a_row_closes(void **state) {
    (void)state;
    bench_client *sender = join();
    const int bad_seconds[] = {1, 2, 4, 5};
    for (int i = 0; i < 4; i++) {
        advance_to(SECONDS(bad_seconds[i]));
        burst(sender, 360);
    }
    advance_to(SECONDS(6));
    burst(sender, 120);
    assert_false(sender->closed);
    burst(sender, 1);
    expect_dismissal(sender);
}

static void use_up_attempts(uint32_t address) {
    for (int i = 0; i < 8; i++) {
        bench_client *who = open_from(address);
        expect(who, COPROTO_WELCOME);
        leave(who);
    }
    expect_dismissal(open_from(address));
}

static void an_address_has_eight_attempts_in_ten_seconds(void **state) {
    (void)state;
    use_up_attempts(1);
    use_up_attempts(2);
    advance_to(SECONDS(10) - 1);
    expect_dismissal(open_from(1));
    advance_to(SECONDS(10));
    use_up_attempts(1);
}

static void many_addresses_lock_nobody_out(void **state) {
    (void)state;
    for (int i = 0; i < 1500; i++) {
        leave(open_pending());
    }
    use_up_attempts(1);
}

static void pending_connections_are_capped(void **state) {
    (void)state;
    for (int i = 0; i < COPROTO_MAX_PENDING; i++) {
        open_pending();
    }
    expect_dismissal(open_from(1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_pending_connection_has_ten_seconds),
        BENCH_TEST(only_accepted_packets_restart_the_idle_time),
        BENCH_TEST(the_excess_of_a_second_is_dropped),
        BENCH_TEST(the_third_bad_second_in_a_row_closes),
        BENCH_TEST(an_address_has_eight_attempts_in_ten_seconds),
        BENCH_TEST(many_addresses_lock_nobody_out),
        BENCH_TEST(pending_connections_are_capped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
