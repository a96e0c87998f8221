#include "bench.h"

#include <cjson/cJSON.h>

static void welcome_names_the_host_only_while_there_is_one(void **state) {
    (void)state;
    bench_client *early = open_from(1);
    assert_false(coproto_record_has(&expect(early, COPROTO_WELCOME)->members, COPROTO_HOST_PLAYER_ID));
    const bench_client *host = join();
    assert_true(expect_member(open_from(2), COPROTO_WELCOME, COPROTO_HOST_PLAYER_ID) == host->id);
    say(early, HELLO);
    assert_true(expect_member(early, COPROTO_SESSION_READY, COPROTO_HOST_PLAYER_ID) == host->id);
}

static void only_hello_or_valid_gameplay_activates(void **state) {
    (void)state;
    bench_client *witness = join(), *pending = open_pending();
    say(pending, "{'type':'hello','protocolVersion':1}\n{'type':'hello'}\n{'type':'other'}\n" KEEP_ALIVE);
    say(pending, "{'type':'transform','x':1}\n{'type':'sessionReady'}");
    say(witness, TRANSFORM);
    leave(pending);
    assert_int_equal(take_all(pending), 0);
    assert_int_equal(take_all(witness), 0);
}

static void a_legacy_client_is_forwarded_and_learns_that_it_is_host(void **state) {
    (void)state;
    bench_client *first = open_pending(), *second = open_pending();
    say(first, TRANSFORM);
    assert_true(expect_member(first, COPROTO_WORLD_STATE_HOST, COPROTO_HOST_PLAYER_ID) == first->id);
    say(second, TRANSFORM);
    assert_true(expect_member(first, COPROTO_TRANSFORM, COPROTO_PLAYER_ID) == second->id);
    assert_int_equal(take_all(second), 0);
}

static void legacy_activation_can_be_switched_off(void **state) {
    (void)state;
    coproto_limits limits = coproto_limits_standard();
    limits.legacy_activation = false;
    restart_with(limits);
    bench_client *witness = join();
    say(open_pending(), TRANSFORM);
    assert_int_equal(take_all(witness), 0);
}

static void a_full_relay_refuses_until_a_slot_is_freed(void **state) {
    (void)state;
    bench_client *by_hello = open_pending(), *by_transform = open_pending();
    const bench_client *last = NULL;
    for (int i = 0; i < 16; i++) {
        last = join();
    }
    say(by_hello, HELLO "\n" HELLO);
    expect_dismissal(by_hello);
    say(by_transform, TRANSFORM);
    expect_dismissal(by_transform);
    leave(last);
    join();
}

static void the_lowest_active_id_takes_over(void **state) {
    (void)state;
    bench_client *pending = open_pending(), *low = open_pending();
    bench_client *host = join(), *high = join();
    say(low, HELLO);
    take_all(low);
    leave(host);
    assert_true(expect_member(high, COPROTO_DISCONNECT, COPROTO_PLAYER_ID) == host->id);
    assert_true(expect_member(high, COPROTO_WORLD_STATE_HOST, COPROTO_HOST_PLAYER_ID) == low->id);
    assert_int_equal(take_all(low), 2);
    assert_int_equal(take_all(pending), 0);
    leave(high);
    assert_int_equal(take_all(low), 1);
    leave(low);
    say(pending, HELLO);
    assert_true(expect_member(pending, COPROTO_SESSION_READY, COPROTO_HOST_PLAYER_ID) == pending->id);
}

/* SES-1, HST-4 */
static void ids_in_any_order_stay_unique_and_the_lowest_takes_over(void **state) {
    (void)state;
    number_from(UINT32_MAX);
    bench_client *host = join();
    number_from(8);
    bench_client *high = join();
    number_from(7);
    bench_client *low = join(), *next = join();
    assert_int_equal(host->id, UINT32_MAX);
    assert_int_equal(high->id, 8);
    assert_int_equal(low->id, 7);
    assert_int_equal(next->id, 9);
    leave(host);
    expect(high, COPROTO_DISCONNECT);
    assert_true(expect_member(high, COPROTO_WORLD_STATE_HOST, COPROTO_HOST_PLAYER_ID) == 7);
    leave(high);
    number_from(7);
    assert_int_equal(join()->id, 8);
}

static void a_packet_may_come_a_byte_at_a_time(void **state) {
    (void)state;
    bench_client *who = open_pending();
    for (const char *byte = "\n{\"type\":\"hello\",\"protocolVersion\":2}\r\n"; *byte != '\0'; byte++) {
        send_bytes(who, byte, 1);
    }
    expect(who, COPROTO_SESSION_READY);
}

static void an_oversized_line_closes_its_sender(void **state) {
    (void)state;
    bench_client *witness = join(), *sender = join();
    say(sender, "%65535s", TRANSFORM);
    expect(witness, COPROTO_TRANSFORM);
    say(sender, "%65537s\n" TRANSFORM, TRANSFORM);
    expect_dismissal(sender);
    say(sender, TRANSFORM);
    expect(witness, COPROTO_DISCONNECT);
    assert_int_equal(take_all(witness), 0);
}

static void *no_memory(size_t size) {
    (void)size;
    return NULL;
}

static void a_want_of_memory_ends_only_the_session_that_met_it(void **state) {
    (void)state;
    bench_client *witness = join(), *sender = join();
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = no_memory});
    say(sender, TRANSFORM);
    cJSON_InitHooks(NULL);
    expect_dismissal(sender);
    expect(witness, COPROTO_DISCONNECT);
    join();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(welcome_names_the_host_only_while_there_is_one),
        BENCH_TEST(only_hello_or_valid_gameplay_activates),
        BENCH_TEST(a_legacy_client_is_forwarded_and_learns_that_it_is_host),
        BENCH_TEST(legacy_activation_can_be_switched_off),
        BENCH_TEST(a_full_relay_refuses_until_a_slot_is_freed),
        BENCH_TEST(the_lowest_active_id_takes_over),
        BENCH_TEST(ids_in_any_order_stay_unique_and_the_lowest_takes_over),
        BENCH_TEST(a_packet_may_come_a_byte_at_a_time),
        BENCH_TEST(an_oversized_line_closes_its_sender),
        BENCH_TEST(a_want_of_memory_ends_only_the_session_that_met_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
