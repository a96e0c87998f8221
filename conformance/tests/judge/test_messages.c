/* What the network may and may not do to a message, and what the judge then knows. */
#include "message_packets.h"

static uint64_t lost_in(const char *const *steps) {
    judge *judging = story_judge(steps);
    const judge_verdict *verdict = judge_result(judging);
    uint64_t lost = verdict->unjudged.packets[NOT_JUDGED_LOST];
    assert_int_equal(verdict->findings.count, 0);
    assert_int_equal(verdict->losses.count, lost);
    judge_free(judging);
    return lost;
}

static void a_reliable_packet_is_never_lost_repeated_or_overtaken(void **state) {
    (void)state;
    ASSERT_VERDICT("WLD-1", PAIR_UP, "0> " WORLD(1));
    ASSERT_VERDICT("WLD-1", PAIR_UP, "0> " WORLD(1), "1< " WORLD_OF(1, 1), "1< " WORLD_OF(1, 1));
    ASSERT_VERDICT("WLD-1", PAIR_UP, "0> " WORLD(1), "0> " WORLD(2), "1< " WORLD_OF(1, 2),
                   "1< " WORLD_OF(1, 1));
}

static void an_unreliable_packet_may_be_late_or_overtaken(void **state) {
    (void)state;
    ASSERT_VERDICT("", PAIR_UP, SENDS(1, 1), SENDS(2, 2), GETS(2, 2), GETS(1, 1));
    ASSERT_VERDICT("", PAIR_UP, SENDS(1, 1), "settle", "+3000", GETS(1, 1));
    ASSERT_VERDICT("", PAIR_UP, SENDS(1, 1), "0 close", "1< " GONE(1), "1< " HOST(2), GETS(1, 1));
    /* By its numbers, the relay itself had them the wrong way round. */
    ASSERT_VERDICT("TRN-1", PAIR_UP, SENDS(1, 1), SENDS(2, 2), GETS(1, 2), GETS(2, 1));
    ASSERT_VERDICT("TRN-1", PAIR_UP, SENDS(1, 1), GETS(1, 1), GETS(2, 1));
}

static void a_late_packet_is_judged_like_any_other(void **state) {
    (void)state;
    ASSERT_VERDICT("TRN-1", PAIR_UP, SENDS(1, 1), SENDS(2, 2), GETS(2, 2), GETS(1, 7));
    ASSERT_VERDICT("INT-3", PAIR_UP, "1> #1 " MOVE(AA, 9), "0< ? #1 " MOVED(2, AA, 9), "settle",
                   "0> #1 " MOVE(BB, 1), SENDS(2, 2), GETS(2, 2), "1< ? #1 " MOVED(1, BB, 1));
}

static void only_an_unreliable_packet_may_pass_welcome_and_only_after_hello(void **state) {
    (void)state;
    ASSERT_VERDICT("", "messages", ONE, "1 open", "1> " HELLO, SENDS(1, 1), GETS(1, 1),
                   "1< " WELCOME_BY(2, 1), "1< " READY(1));
    ASSERT_VERDICT("SES-1", "messages", ONE, "1 open", "1> " HELLO, "0> " WORLD(1), "1< " WORLD_OF(1, 1),
                   "1< " WELCOME_BY(2, 1), "1< " READY(1));
    ASSERT_VERDICT("SES-1 SES-10", "messages", ONE, "1 open", SENDS(1, 1), GETS(1, 1),
                   "1< " WELCOME_BY(2, 1));
}

static void a_full_relays_close_may_wipe_out_a_welcome_only_after_a_try(void **state) {
    (void)state;
    ASSERT_VERDICT("", "messages", "capacity 1", ONE, "1 open", "1> " HELLO, "1 dropped");
    ASSERT_VERDICT("SES-1", "messages", "capacity 1", ONE, "1 open", "1 dropped");
    ASSERT_VERDICT("SES-1", "messages", "capacity 2", ONE, "1 open", "1> " HELLO, "1 dropped");
    ASSERT_VERDICT("SES-1", "capacity 1", ONE, "1 open", "1> " HELLO, "1 dropped");
    ASSERT_VERDICT("", "capacity 1", ONE, "1 open", "1> " HELLO, "1 aborted");
}

static void loss_is_counted_and_ends_with_a_run(void **state) {
    (void)state;
    assert_int_equal(lost_in(STEPS(PAIR_UP, SENDS(1, 1))), 1);
    assert_int_equal(lost_in(STEPS(PAIR_UP, FOR(1, 9, SENDS(@, @), "+200"))), 9);
    ASSERT_VERDICT("TRN-1", PAIR_UP, "1> #1 " MOVE(AA, 0), "0< ? #1 " MOVED(2, AA, 0), "settle",
                   FOR(1, 10, SENDS(@, @), "+200"));
    /* These may all have been in one datagram. */
    assert_int_equal(lost_in(STEPS(PAIR_UP, FOR(1, 30, SENDS(@, @)))), 30);
    assert_int_equal(lost_in(STEPS(PAIR_UP, FOR(1, 9, SENDS(@, @), "+2100"), PASSES(10, 10),
                                   FOR(11, 19, SENDS(@, @), "+2100"))),
                     18);
}

static void one_that_a_later_one_replaced_is_not_owed(void **state) {
    (void)state;
    assert_int_equal(lost_in(STEPS(PAIR_UP, SENDS(1, 1), PASSES(2, 2))), 0);
}

static void a_stale_one_is_not_owed(void **state) {
    (void)state;
    assert_int_equal(lost_in(STEPS(PAIR_UP, PASSES(7, 1), SENDS(6, 2))), 0);
}

static void a_number_counts_only_if_it_surely_was_accepted(void **state) {
    (void)state;
    ASSERT_VERDICT("", PAIR_UP, "0> ? #100 " MOVE(AA, 1), PASSES(50, 2));
    ASSERT_VERDICT("", PAIR_UP, PASSES(1, 1), "0> #100 " MOVE(00, 2), PASSES(50, 3));
    assert_int_equal(lost_in(STEPS(PAIR_UP, PASSES(1, 1), "0> #100 " MOVE(00, 2), SENDS(50, 3))), 0);
    ASSERT_VERDICT("MSG-4", PAIR_UP, PASSES(10, 1), "0> #100 " MOVE(00, 2), PASSES(5, 3));
}

static void a_lost_transform_leaves_the_scope_in_doubt_until_one_arrives(void **state) {
    (void)state;
#define BOTH_IN_AA PAIR_UP, PASSES(1, 1), "1> #1 " MOVE(AA, 1), "0< ? #1 " MOVED(2, AA, 1), "settle"
    ASSERT_VERDICT("", BOTH_IN_AA, "1> ? #2 " MOVE(BB, 2), "settle", LANDS(1));
    ASSERT_VERDICT("", BOTH_IN_AA, "1> ? #2 " MOVE(BB, 2), "settle", "0> " HIT(2, 1));
    ASSERT_VERDICT("CMB-7", BOTH_IN_AA, "1> #2 " MOVE(BB, 2), "settle", LANDS(1));
    ASSERT_VERDICT("CMB-7", BOTH_IN_AA, "1> ? #2 " MOVE(BB, 2), "settle", "1> #3 " MOVE(BB, 3), "settle",
                   LANDS(1));
}

static void the_two_types_should_be_unreliable(void **state) {
    (void)state;
    ASSERT_VERDICT("MSG-5", PAIR_UP, "0> ? #1 " MOVE(AA, 1), "1< #1 " MOVED(1, AA, 1));
    ASSERT_VERDICT("", PAIR_UP, SENDS(1, 1), "1< #1 " MOVED(1, AA, 1));
    ASSERT_VERDICT("", PAIR_UP, "0> ? #1 " MOVE(AA, 1), "1< #1 " MOVED(1, AA, 1) "<pad 16489>");
    ASSERT_VERDICT("MSG-5", PAIR_UP, "0> ? #1 " MOVE(AA, 1), "1< #1 " MOVED(1, AA, 1) "<pad 16488>");
}

static void a_missing_copy_of_one_with_no_header_counts_against_the_should(void **state) {
    (void)state;
    judge *judging = story_judge(STEPS(PAIR_UP, "0> " MOVE(AA, 1)));
    const loss_list *losses = &judge_result(judging)->losses;
    assert_int_equal(losses->count, 1);
    assert_int_equal(losses->items[0].rule, COPROTO_MSG_5);
    judge_free(judging);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reliable_packet_is_never_lost_repeated_or_overtaken),
        cmocka_unit_test(an_unreliable_packet_may_be_late_or_overtaken),
        cmocka_unit_test(a_late_packet_is_judged_like_any_other),
        cmocka_unit_test(only_an_unreliable_packet_may_pass_welcome_and_only_after_hello),
        cmocka_unit_test(a_full_relays_close_may_wipe_out_a_welcome_only_after_a_try),
        cmocka_unit_test(loss_is_counted_and_ends_with_a_run),
        cmocka_unit_test(one_that_a_later_one_replaced_is_not_owed),
        cmocka_unit_test(a_stale_one_is_not_owed),
        cmocka_unit_test(a_number_counts_only_if_it_surely_was_accepted),
        cmocka_unit_test(a_lost_transform_leaves_the_scope_in_doubt_until_one_arrives),
        cmocka_unit_test(the_two_types_should_be_unreliable),
        cmocka_unit_test(a_missing_copy_of_one_with_no_header_counts_against_the_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
