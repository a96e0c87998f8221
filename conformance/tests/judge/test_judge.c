/* Orders of events that a scripted run seldom produces, each beside the fault that it resembles. */
#include "packets.h"
#include "story.h"

static void either_of_two_racing_hellos_may_win_but_not_both(void **state) {
    (void)state;
    ASSERT_VERDICT("", TWO_HELLOS, "0< " READY(1), "1< " READY(1));
    ASSERT_VERDICT("", TWO_HELLOS, "0< " READY(2), "1< " READY(2));
    ASSERT_VERDICT("HST-3", TWO_HELLOS, "0< " READY(1), "1< " READY(2));
}

static void a_move_that_races_a_transform_allows_either_outcome(void **state) {
    (void)state;
    ASSERT_VERDICT("", TOGETHER, "1> " MOVE(BB, 3), "0> " MOVE(AA, 4));
    ASSERT_VERDICT("", TOGETHER, "1> " MOVE(BB, 3), "0> " MOVE(AA, 4), "1< " MOVED(1, AA, 4));
    ASSERT_VERDICT("INT-5", TOGETHER, "1> " MOVE(BB, 3), "settle", "0> " MOVE(AA, 4), "1< " MOVED(1, AA, 4));
}

static void a_repeat_is_catch_up_only_after_a_change_of_scope(void **state) {
    (void)state;
    ASSERT_VERDICT("", TOGETHER, "1< " MOVED(1, AA, 1));
    ASSERT_VERDICT("TRN-1", TOGETHER, "+3000", "1< " MOVED(1, AA, 1));
    ASSERT_VERDICT("TRN-1", TOGETHER, "0> " MOVE(AA, 5), "1< " MOVED(1, AA, 5), "1< " MOVED(1, AA, 5));
}

static void a_transform_may_give_way_only_to_a_later_one(void **state) {
    (void)state;
    ASSERT_VERDICT("TRN-10", TOGETHER, "0> " MOVE(AA, 5), "0> " MOVE(AA, 6), "1< " MOVED(1, AA, 6));
    ASSERT_VERDICT("TRN-1", TOGETHER, "0> " MOVE(AA, 5), "0> " MOVE(AA, 6), "1< " MOVED(1, AA, 5));
}

static void identical_packets_are_each_owed(void **state) {
    (void)state;
    ASSERT_VERDICT("", TWO, "0> " WORLD(1), "0> " WORLD(1), "1< " WORLD_OF(1, 1), "1< " WORLD_OF(1, 1));
    ASSERT_VERDICT("WLD-1", TWO, "0> " WORLD(1), "1< " WORLD_OF(1, 1), "0> " WORLD(1));
}

static void a_handover_may_show_before_the_close_that_causes_it(void **state) {
    (void)state;
    ASSERT_VERDICT("", TWO, "0> junk", "1< " GONE(1), "1< " HOST(2), "+500", "0 dropped");
    ASSERT_VERDICT("HST-5", TWO, "0> junk", "1< " HOST(2));
    ASSERT_VERDICT("SES-13", TWO, "1< " GONE(1), "1< " HOST(2), "0 dropped");
}

static void a_successor_that_is_leaving_too_may_be_passed_over(void **state) {
    (void)state;
    ASSERT_VERDICT("", THREE, "0 close", "1 close", "2< " GONE(2), "2< " GONE(1), "2< " HOST(3));
    ASSERT_VERDICT("", THREE, "0 close", "1 close", "2< " GONE(1), "2< " HOST(2), "2< " GONE(2),
                   "2< " HOST(3));
    ASSERT_VERDICT("HST-4", THREE, "0 close", "1< " GONE(1), "2< " GONE(1), "1< " HOST(3), "2< " HOST(3));
}

static void a_departed_hosts_world_may_be_caught_up_but_not_an_older_one(void **state) {
    (void)state;
    ASSERT_VERDICT("", "0 join 1 1", "0> " WORLD(1), "0> " WORLD(2), "settle", "0 close", "+30000",
                   "1 join 1 1", "1< " WORLD_OF(1, 2));
    ASSERT_VERDICT("WLD-1", "0 join 1 1", "0> " WORLD(1), "0> " WORLD(2), "settle", "1 join 2 1",
                   "1< " WORLD_OF(1, 1));
    ASSERT_VERDICT("HST-7", "0 join 1 1", "0< " WORLD_OF(1, 1));
}

static void timeouts_have_their_tolerance_on_both_sides(void **state) {
    (void)state;
    ASSERT_VERDICT("LIM-1", "0 open", "0< {'type':'welcome','playerId':1}", "+9400", "0 dropped");
    ASSERT_VERDICT("", "0 open", "0< {'type':'welcome','playerId':1}", "+9600", "0 dropped");
    ASSERT_VERDICT("", "0 open", "0< {'type':'welcome','playerId':1}", "+11900", "0 dropped");
    ASSERT_VERDICT("LIM-1", "0 open", "0< {'type':'welcome','playerId':1}", "+12100", "0 dropped");
    ASSERT_VERDICT("LIM-2", "0 join 1 1", "+59400", "0 dropped");
    ASSERT_VERDICT("", "0 join 1 1", "+61900", "0 dropped");
    ASSERT_VERDICT("LIM-2", "0 join 1 1", "+62100", "0 dropped");
}

static void a_broken_should_causes_no_must(void **state) {
    (void)state;
    ASSERT_VERDICT("SES-8", "0 open", "0< {'type':'welcome','playerId':1}", "0> {'type':'keepAlive'}",
                   "settle", "1 join 2 1", "0< " HOST(1));
    ASSERT_VERDICT("LIM-11", "0 join 1 1", "+30000", "0> {'type':'keepAlive'}", "+30000", "0 dropped");
    ASSERT_VERDICT("FRM-13", "0 join 1 1", "0> {'type':'chat'}", "0 dropped");
}

static void a_line_that_no_should_protects_may_end_the_session(void **state) {
    (void)state;
    ASSERT_VERDICT("FRM-11", "0 join 1 1", "0> \r", "0 dropped");
    ASSERT_VERDICT("", "0 join 1 1", "0>  ", "0 dropped");
    ASSERT_VERDICT("", "0 join 1 1", "0> {'type':'chat','a':1,'a':2}", "0 dropped");
}

static void a_packet_that_an_unreadable_line_excuses_is_not_missing(void **state) {
    (void)state;
    ASSERT_VERDICT("", TWO, "0> {'type':'keepAlive','type':'transform'}", "1> " MOVE(A1, 0), "settle",
                   "0< " MOVED(2, A1, 0), "0> " MOVE(A1, 0), "1< " MOVED(1, A1, 0), "settle",
                   "0> " NPCS(NPC(1, A1) "," NPC(2, A2)), "1< " NPCS_OF(1, NPC(1, A1) "," NPC(2, A2)));
}

static void a_refusal_may_cross_a_second_hello(void **state) {
    (void)state;
    ASSERT_VERDICT("", THREE, "3 open", "3< {'type':'welcome','playerId':4,'worldStateHostPlayerId':1}",
                   "3> {'type':'hello','protocolVersion':2}", "settle", "2 close", "0< " GONE(3),
                   "1< " GONE(3), "settle", "3> {'type':'hello','protocolVersion':2}", "3 dropped");
}

static void an_early_disconnect_counts_for_a_reused_id(void **state) {
    (void)state;
    ASSERT_VERDICT("", TWO, "1 close", "0< " GONE(2), "settle", "2 join 2 1", "2> junk", "0< " GONE(2),
                   "2 dropped");
    ASSERT_VERDICT("SES-11", TWO, "1 close", "0< " GONE(2), "settle", "2 join 2 1", "2> junk", "2 dropped");
}

static void a_copy_is_put_down_to_the_line_that_it_came_from(void **state) {
    (void)state;
    ASSERT_VERDICT("FRM-5", TOGETHER, "0> " MOVE(AA, 2e7), "0> " MOVE(AA, 6) " x", "1< " MOVED(1, AA, 6));
    ASSERT_VERDICT("TRN-1 TRN-7", TOGETHER, "0> " MOVE(AA, 2e7), "1< " MOVED(1, BB, 2e7));
    ASSERT_VERDICT("TRN-1", TOGETHER, "0> {'type':'chat'}", "1< " MOVED(1, AA, 6));
}

static void the_next_copy_decides_between_a_lax_line_and_its_valid_twin(void **state) {
    (void)state;
#define TWINS TWO, "0> " WORLD(+1), "0> " WORLD(2), "0> " WORLD(1)
    ASSERT_VERDICT("FRM-10", TWINS, "1< " WORLD_OF(1, 1), "1< " WORLD_OF(1, 2), "1< " WORLD_OF(1, 1));
    ASSERT_VERDICT("", TWINS, "1< " WORLD_OF(1, 2), "1< " WORLD_OF(1, 1));
    ASSERT_VERDICT("WLD-1", TWINS, "1< " WORLD_OF(1, 1));
}

static void what_was_due_before_a_leave_is_still_judged(void **state) {
    (void)state;
    ASSERT_VERDICT("HST-4", "real traffic", TWO, "0 close", "1< " GONE(1), "+3000", "1 close");
    ASSERT_VERDICT("", "real traffic", TWO, "0 close", "1< " GONE(1), "+1500", "1 close");
    ASSERT_VERDICT("SES-2", "real traffic", "0 pending 1 0", "0> " HELLO, "+3000", "0 close");
    ASSERT_VERDICT("WLD-1", "real traffic", TWO, "0> " WORLD(1), "+3000", "1 close", "0< " GONE(2));
}

static void one_stall_may_block_the_relay_after_another_has_ended(void **state) {
    (void)state;
    ASSERT_VERDICT("FRM-15", THREE, "1 stall", "2 stall", "2 resume", "+10000", "0> " WORLD(1));
    ASSERT_VERDICT("WLD-1", THREE, "1 stall", "2 stall", "2 resume", "1 resume", "+10000", "0> " WORLD(1));
}

static void an_earlier_cache_does_not_hide_a_changed_copy(void **state) {
    (void)state;
    ASSERT_VERDICT("WLD-4", "used relay", TWO, "0> " WORLD(1), "1< " WORLD_OF(1, 2));
    ASSERT_VERDICT("TRN-2", "used relay", TWO, "0> " WORLD(1), "1< " WORLD_OF(9, 1));
    ASSERT_VERDICT("", "used relay", TWO, "0> " WORLD(1), "1< " WORLD_OF(9, 2), "1< " WORLD_OF(1, 1));
}

#define PONG(connection) #connection "< {'type':'pong'}"

static void a_gap_excuses_only_what_it_could_hide(void **state) {
    (void)state;
    ASSERT_VERDICT("WLD-1", "real traffic", TWO, "1 send gap 1", FOR(1, 9, "+1000", "0> " WORLD(@), PONG(1)));
    ASSERT_VERDICT("", "real traffic", TOGETHER, "0 send gap 500", "+500", "0> " MOVE(AA, 5), "+1000",
                   PONG(1), "+5000");
    ASSERT_VERDICT("HST-5", "real traffic", TWO, "0 receive gap 1", "1< " HOST(2), PONG(0), "0> " MOVE(AA, 1),
                   "1< " MOVED(1, AA, 1));
}

static void a_second_hello_can_move_the_host_but_not_make_two(void **state) {
    (void)state;
#define TAKES_OVER TWO, "1> " HELLO, "0< " HOST(2), "1< " HOST(2), "+3000", "+30000"
    ASSERT_VERDICT("SES-12", TAKES_OVER, "1> " WORLD(1), "0< " WORLD_OF(2, 1), "0> " WORLD(2));
    ASSERT_VERDICT("SES-12 WLD-2", TAKES_OVER, "0> " WORLD(2), "1< " WORLD_OF(1, 2));
    ASSERT_VERDICT("SES-2", "capacity 16", TWO, "1> " HELLO, "+30000", "2 pending 3 1", "2> " HELLO);
    ASSERT_VERDICT("", TOGETHER, "1> " HELLO, "+10000", "1> " MOVE(AA, 9), "0< " MOVED(2, AA, 9),
                   "1< " MOVED(1, AA, 1));
}

static void a_stall_explains_the_others_delays_only_if_it_is_long(void **state) {
    (void)state;
    ASSERT_VERDICT("WLD-1", THREE, "2 stall", "2 resume", "0> " WORLD(1), "2< " WORLD_OF(1, 1));
    ASSERT_VERDICT("FRM-15", THREE_TOGETHER, "2 stall", "+30000", "1< " MOVED(1, AA, 1));
    ASSERT_VERDICT("FRM-15 LIM-1", TWO, "2 pending 3 1", "1 stall", "+12500", "1 resume", "+5000");
}

static void no_should_is_blamed_where_another_could_be_at_fault(void **state) {
    (void)state;
    ASSERT_VERDICT("", THREE, "2 stall", "+2000", "1 close", "+5000");
    ASSERT_VERDICT("SES-11", THREE, "2 stall", "+2000", "2 resume", "+2100", "1 close", "2< " GONE(2),
                   "+5000");
}

static void a_should_that_is_broken_is_awaited_no_more(void **state) {
    (void)state;
    ASSERT_VERDICT("SES-11 WLD-1", THREE, "2 close", "awaits", "+3000", "0> " WORLD(1), "awaits",
                   "1< " WORLD_OF(1, 1), "3 join 4 1", "3 close", "awaits nothing", "0> " WORLD(2), "awaits");
    ASSERT_VERDICT("FRM-15", THREE, "2 stall", "+2000", "0> " WORLD(1), "awaits", "+3000", "0> " WORLD(2),
                   "awaits nothing");
}

static void a_line_with_a_repeated_member_keeps_its_type(void **state) {
    (void)state;
#define TWO_READINGS "0> " MOVE_WITH(PLACE(AA, 7) ",'z':8")
    ASSERT_VERDICT("", TOGETHER, TWO_READINGS, "1< " MOVED(1, AA, 7));
    ASSERT_VERDICT("HST-7", TOGETHER, TWO_READINGS, "1< " WORLD_OF(1, 7));
}

static void an_empty_snapshot_need_not_replace_the_cached_one(void **state) {
    (void)state;
    ASSERT_VERDICT("", ONE, "0> " NPCS(NPC(1, AA)), "0> " NPCS(""), "+20000", "1 join 2 1",
                   "1< " NPCS_OF(1, NPC(1, AA)));
}

static void a_close_at_the_handshake_timeout_does_not_end_an_answer_that_was_long_owed(void **state) {
    (void)state;
    ASSERT_VERDICT("SES-2", "deadline 10000", "0 pending 1 0", "+100", "0> " HELLO, "+9900", "0 dropped");
    ASSERT_VERDICT("SES-2", "deadline 10000", "0 pending 1 0", "+4900", "0> " HELLO, "+5100",
                   "0< {'type':'sessionEnded','code':'late'}", "0 dropped");
    /* A slow relay may not have got to a late hello, and a client may give up. */
    ASSERT_VERDICT("", "deadline 10000", "0 pending 1 0", "+5100", "0> " HELLO, "+6000", "0 dropped");
    ASSERT_VERDICT("", "deadline 10000", "0 pending 1 0", "0> " HELLO, "+9000", "0 close");
    /* Its own second hello cannot have taken the slot that it asks for. */
    ASSERT_VERDICT("SES-2", "deadline 10000", "capacity 1", "0 join 1 1", "1 pending 2 1", "1> " HELLO,
                   "+100", "settle", "0 close", "0 dropped", "+100", "settle", "1> " HELLO, "+9800",
                   "1 dropped");
    /* A full relay owes no answer. */
    ASSERT_VERDICT("", "deadline 10000", "capacity 1", "0 join 1 1", "1 pending 2 1", "1> " HELLO, "+10000",
                   "1 dropped");
}

static void a_stall_does_not_take_the_blame_for_another_should(void **state) {
    (void)state;
    ASSERT_VERDICT("", THREE, "2 stall", "+2000", "1 close", "+3000");
    ASSERT_VERDICT("SES-11", THREE, "2 stall", "+2000", "2 resume", "+4100", "1 close", "+3000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stall_does_not_take_the_blame_for_another_should),
        cmocka_unit_test(either_of_two_racing_hellos_may_win_but_not_both),
        cmocka_unit_test(a_move_that_races_a_transform_allows_either_outcome),
        cmocka_unit_test(a_repeat_is_catch_up_only_after_a_change_of_scope),
        cmocka_unit_test(a_transform_may_give_way_only_to_a_later_one),
        cmocka_unit_test(identical_packets_are_each_owed),
        cmocka_unit_test(a_handover_may_show_before_the_close_that_causes_it),
        cmocka_unit_test(a_successor_that_is_leaving_too_may_be_passed_over),
        cmocka_unit_test(a_departed_hosts_world_may_be_caught_up_but_not_an_older_one),
        cmocka_unit_test(timeouts_have_their_tolerance_on_both_sides),
        cmocka_unit_test(a_close_at_the_handshake_timeout_does_not_end_an_answer_that_was_long_owed),
        cmocka_unit_test(a_broken_should_causes_no_must),
        cmocka_unit_test(a_refusal_may_cross_a_second_hello),
        cmocka_unit_test(a_packet_that_an_unreadable_line_excuses_is_not_missing),
        cmocka_unit_test(a_line_that_no_should_protects_may_end_the_session),
        cmocka_unit_test(an_early_disconnect_counts_for_a_reused_id),
        cmocka_unit_test(a_copy_is_put_down_to_the_line_that_it_came_from),
        cmocka_unit_test(the_next_copy_decides_between_a_lax_line_and_its_valid_twin),
        cmocka_unit_test(what_was_due_before_a_leave_is_still_judged),
        cmocka_unit_test(one_stall_may_block_the_relay_after_another_has_ended),
        cmocka_unit_test(an_earlier_cache_does_not_hide_a_changed_copy),
        cmocka_unit_test(a_gap_excuses_only_what_it_could_hide),
        cmocka_unit_test(a_second_hello_can_move_the_host_but_not_make_two),
        cmocka_unit_test(a_stall_explains_the_others_delays_only_if_it_is_long),
        cmocka_unit_test(no_should_is_blamed_where_another_could_be_at_fault),
        cmocka_unit_test(a_should_that_is_broken_is_awaited_no_more),
        cmocka_unit_test(a_line_with_a_repeated_member_keeps_its_type),
        cmocka_unit_test(an_empty_snapshot_need_not_replace_the_cached_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
