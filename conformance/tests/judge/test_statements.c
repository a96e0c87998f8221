/* What the judge says: the choices that it states, and what its findings expect. */
#include "packets.h"

#include <string.h>

static bool shows(choice made, const char *const *steps) {
    judge *judged = story_judge(steps);
    bool shown = (judge_result(judged)->choices >> made & 1) != 0;
    judge_free(judged);
    return shown;
}

static void assert_expects(const char *words, const char *const *steps) {
    judge *judged = story_judge(steps);
    const finding *found = finding_list_first_must(&judge_result(judged)->findings);
    assert_non_null(found);
    if (strstr(found->expected, words) == NULL) {
        fail_msg("\"%s\" lacks \"%s\"", found->expected, words);
    }
    judge_free(judged);
}

static void ids_are_out_of_order_only_if_the_openings_were_not(void **state) {
    (void)state;
    assert_false(
        shows(CHOICE_NUMBERS_UNORDERED, STEPS("0 open", "1 open", "1< " WELCOME(2), "0< " WELCOME(1))));
    assert_true(
        shows(CHOICE_NUMBERS_UNORDERED, STEPS("0 open", "0< " WELCOME(2), "1 open", "1< " WELCOME(1))));
    assert_false(shows(CHOICE_REUSES_IDS, STEPS(ONE, "1 pending 1 1")));
    assert_true(shows(CHOICE_REUSES_IDS, STEPS(ONE, "0 close", "settle", "1 pending 1 0")));
}

#define NEWCOMER "2 pending 3 1", "2> " HELLO, "2< " READY(1)

static void a_late_copy_is_no_proof_of_catch_up(void **state) {
    (void)state;
    assert_false(shows(CHOICE_CATCHES_UP, STEPS(TWO, "0> " WORLD(1), "settle", NEWCOMER, "1< " WORLD_OF(1, 1),
                                                "2< " WORLD_OF(1, 1))));
    assert_true(shows(CHOICE_CATCHES_UP, STEPS(TWO, "0> " WORLD(1), "1< " WORLD_OF(1, 1), "settle", NEWCOMER,
                                               "2< " WORLD_OF(1, 1))));
}

static void a_member_of_the_relays_own_is_no_forwarded_one(void **state) {
    (void)state;
#define SENDS_UNKNOWN TWO, "0> " WORLD_WITH(DAY(1) ",'mood':1")
    assert_false(
        shows(CHOICE_FORWARDS_UNKNOWN, STEPS(SENDS_UNKNOWN, "1< " WORLD_OF_WITH(1, DAY(1) ",'shard':1"))));
    assert_true(
        shows(CHOICE_FORWARDS_UNKNOWN, STEPS(SENDS_UNKNOWN, "1< " WORLD_OF_WITH(1, DAY(1) ",'mood':1"))));
}

static void a_close_a_whole_idle_time_after_junk_shows_that_it_may_count(void **state) {
    (void)state;
    assert_false(
        shows(CHOICE_IGNORES_REJECTED_ACTIVITY, STEPS(ONE, "+3000", "0> junk", "+60000", "0 dropped")));
    assert_true(
        shows(CHOICE_IGNORES_REJECTED_ACTIVITY, STEPS(ONE, "+30000", "0> junk", "+30000", "0 dropped")));
}

static void the_expected_host_is_one_that_is_there(void **state) {
    (void)state;
    assert_expects("as host, connection 1 (player 2)", STEPS(THREE, "0 close", "1< " HOST(3)));
}

static void a_finding_on_interest_gives_both_places_and_the_distance(void **state) {
    (void)state;
#define ON_THE_MAP                                                                                           \
    TWO, "1> " MOVE_WITH(OUTDOORS(BB, 3C, 6000, 8000, 0)),                                                   \
        "0< " MOVED_WITH(2, OUTDOORS(BB, 3C, 6000, 8000, 0)), "settle",                                      \
        "0> " MOVE_WITH(OUTDOORS(AA, 3C, 0, 0, 0))
    const char *places =
        "was at x 0, y 0 in cell 000000AA of worldspace 0000003C, and connection 1 (player 2) was at "
        "x 6000, y 8000 in cell 000000BB of worldspace 0000003C, 10000 units apart";
    assert_expects(places, STEPS(ON_THE_MAP, "1< " MOVED_WITH(1, OUTDOORS(AA, 3C, 0, 0, 0))));
    assert_expects(places, STEPS(ON_THE_MAP, "0> " HIT(2, 1), "1< " HIT_OF(1, 2, 1)));
    assert_expects("the entry was at x 0, y 0 in cell 000000CC of no worldspace",
                   STEPS(ON_THE_MAP, "0> " NPCS(NPC(1, CC)), "1< " NPCS_OF(1, NPC(1, CC))));
}

static void a_line_that_is_quoted_in_part_says_so(void **state) {
    (void)state;
    assert_expects("aaa...", STEPS(TWO, "0> " WORLD_WITH(DAY(1) ",'note':'<300*a>'")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_out_of_order_only_if_the_openings_were_not),
        cmocka_unit_test(a_late_copy_is_no_proof_of_catch_up),
        cmocka_unit_test(a_member_of_the_relays_own_is_no_forwarded_one),
        cmocka_unit_test(a_close_a_whole_idle_time_after_junk_shows_that_it_may_count),
        cmocka_unit_test(the_expected_host_is_one_that_is_there),
        cmocka_unit_test(a_finding_on_interest_gives_both_places_and_the_distance),
        cmocka_unit_test(a_line_that_is_quoted_in_part_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
