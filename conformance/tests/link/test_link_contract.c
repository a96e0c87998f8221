/* What holds for every link, tried on the simulated one and over TCP. */
#include "listener.h"

#include <string.h>

static target_kind kind;

static void a_fin_is_answered_by_the_relays_close(void **state) {
    (void)state;
    start_link((target){.kind = kind});
    uint32_t witness = join(), leaver = join();
    assert_string_not_equal(heard[witness].source, heard[leaver].source);
    link_close(tested, leaver, false);
    await_close(leaver);
    assert_false(heard[leaver].reset);
    await_text(witness, "disconnect");
}

static void nothing_follows_a_clients_reset(void **state) {
    (void)state;
    start_link((target){.kind = kind});
    uint32_t witness = join(), leaver = join();
    link_close(tested, leaver, true);
    send_text(leaver, HELLO);
    await_text(witness, "disconnect");
    assert_false(heard[leaver].closed);
}

static void a_goodbye_survives_unread_input(void **state) {
    (void)state;
    start_link((target){.kind = kind});
    static char endless[8 << 20];
    uint32_t sender = join();
    link_send(tested, sender, endless, sizeof endless);
    await_text(sender, "sessionEnded");
    await_close(sender);
    assert_false(heard[sender].reset);
}

static void a_quiet_wait_lasts_until_its_end(void **state) {
    (void)state;
    start_link((target){.kind = kind});
    join();
    coproto_time until = link_now(tested) + COPROTO_MILLISECOND;
    assert_true(link_wait(tested, until));
    assert_true(link_now(tested) >= until);
}

static void the_relays_timeouts_run(void **state) {
    (void)state;
    target relay = {.kind = kind, .limits = coproto_limits_standard()};
    relay.limits.handshake_timeout = 20 * COPROTO_MILLISECOND;
    start_link(relay);
    uint32_t pending = link_open(tested, link_new_address(tested));
    await_close(pending);
    assert_true(heard[pending].closed_at >= relay.limits.handshake_timeout);
}

static void a_stalled_client_gets_its_packets_later(void **state) {
    (void)state;
    start_link((target){.kind = kind});
    uint32_t stalled = join(), witness = join();
    link_set_reading(tested, stalled, false);
    link_close(tested, join(), true);
    await_text(witness, "disconnect");
    assert_null(strstr(heard[stalled].received.bytes, "disconnect"));
    link_set_reading(tested, stalled, true);
    await_text(stalled, "disconnect");
}

static void a_stalled_client_reads_just_the_bytes_that_it_asks_for(void **state) {
    (void)state;
    start_link((target){.kind = kind});
    uint32_t stalled = join(), witness = join();
    link_set_reading(tested, stalled, false);
    size_t before = heard[stalled].received.length;
    link_read_some(tested, stalled, strlen("{\"type\":\"disc"));
    link_close(tested, join(), true);
    await_text(witness, "disconnect");
    await_text(stalled, "disc");
    assert_string_equal(heard[stalled].received.bytes + before, "{\"type\":\"disc");
}

static void a_backlog_ends_a_stalled_client(void **state) {
    (void)state;
    target relay = {.kind = kind, .limits = coproto_limits_standard()};
    relay.limits.packet_rate = UINT32_MAX;
    start_link(relay);
    uint32_t sender = join(), stalled = join();
    link_set_reading(tested, stalled, false);
    for (int i = 0; i < 1000000 && strstr(heard[sender].received.bytes, "disconnect") == NULL; i++) {
        send_text(sender, "{\"type\":\"worldState\",\"gameHour\":1,\"gameDaysPassed\":2}\n");
        link_wait(tested, 0);
    }
    await_text(sender, "disconnect");
    link_set_reading(tested, stalled, true);
    await_close(stalled);
}

static void one_address_shares_its_attempts(void **state) {
    (void)state;
    target relay = {.kind = kind, .one_address = true, .limits = coproto_limits_standard()};
    relay.limits.attempt_window = 3600 * COPROTO_SECOND;
    start_link(relay);
    assert_false(link_has_addresses(tested));
    for (int i = 0; i < 8; i++) {
        assert_string_equal(heard[join()].source, "127.0.0.1");
    }
    uint32_t ninth = link_open(tested, link_new_address(tested));
    await_close(ninth);
    assert_null(strstr(text_string(&heard[ninth].received), "welcome"));
}

static void a_new_transcript_numbers_from_zero(void **state) {
    (void)state;
    start_link((target){.kind = kind});
    join();
    link_listen(tested, NULL, NULL);
    assert_int_equal(link_open(tested, link_new_address(tested)), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LINK_TEST(a_fin_is_answered_by_the_relays_close),
        LINK_TEST(nothing_follows_a_clients_reset),
        LINK_TEST(a_goodbye_survives_unread_input),
        LINK_TEST(a_quiet_wait_lasts_until_its_end),
        LINK_TEST(the_relays_timeouts_run),
        LINK_TEST(a_stalled_client_gets_its_packets_later),
        LINK_TEST(a_stalled_client_reads_just_the_bytes_that_it_asks_for),
        LINK_TEST(a_backlog_ends_a_stalled_client),
        LINK_TEST(one_address_shares_its_attempts),
        LINK_TEST(a_new_transcript_numbers_from_zero),
    };
    kind = TARGET_SIMULATED;
    int failures = cmocka_run_group_tests_name("simulated", tests, NULL, NULL);
    kind = TARGET_REFERENCE;
    return failures + cmocka_run_group_tests_name("tcp", tests, NULL, NULL);
}
