/* Game time runs 0.00556 hours to the second. Each beat here is a second. */
#include "story.h"

#define STATE(hour, rest) "{'type':'worldState','gameHour':" #hour ",'gameDaysPassed':3" rest "}"
#define SYNC ",'timeSync':true"
#define RAIN ",'weatherFormId':'000000B1'"
#define SUN ",'weatherFormId':'000000B2'"
#define BEAT(hour, rest) "+999", "0> " STATE(hour, rest)
#define HOST "0 join 1 1", "0> " STATE(12, SYNC)
#define PLACE(worldspace)                                                                                    \
    "0> {'type':'transform','x':0,'y':0,'z':0,'angleZ':0,'cellId':'000000A1','worldspaceId':'" worldspace "'}"
#define OUTSIDE PLACE("0000003C")
#define INSIDE PLACE("")
#define HEARS(hour, rest) "0< " STATE(hour, ",'playerId':2" rest)
#define PROMOTED "1 close", "0< {'type':'worldStateHost','worldStateHostPlayerId':1}"
#define FOLLOWER                                                                                             \
    "0 open", "0< {'type':'welcome','playerId':1}", "1 join 2 2", "0> {'type':'hello','protocolVersion':2}", \
        "0< {'type':'sessionReady','worldStateHostPlayerId':2}"

static void an_old_client_and_a_steady_host_are_fine(void **state) {
    (void)state;
    ASSERT_CONDUCT("", "0 join 1 1", OUTSIDE, "+30000", OUTSIDE);
    ASSERT_CONDUCT("", HOST, BEAT(12.0056, ""), BEAT(12.0111, RAIN), BEAT(12.0167, SUN));
}

static void a_new_host_syncs_at_once(void **state) {
    (void)state;
    ASSERT_CONDUCT("CLN-3", "0 join 1 1", "0> " STATE(12, ""));
    ASSERT_CONDUCT("CLN-3", "0 join 1 1", "+3000", "0> " STATE(12, SYNC));
}

static void heartbeats_may_have_one_long_gap(void **state) {
    (void)state;
    ASSERT_CONDUCT("", HOST, BEAT(12.0056, ""), "+5000", BEAT(12.04, ""));
    ASSERT_CONDUCT("CLN-2", HOST, "+2000", BEAT(12.017, ""), "+2000", BEAT(12.033, ""));
    ASSERT_CONDUCT("CLN-2", HOST, BEAT(12.0056, ""), "+15000", OUTSIDE);
}

static void a_jump_needs_a_sync_and_midnight_is_none(void **state) {
    (void)state;
    ASSERT_CONDUCT("CLN-3", HOST, BEAT(20, ""));
    ASSERT_CONDUCT("CLN-3", HOST, BEAT(11.9, ""));
    ASSERT_CONDUCT("CLN-3", HOST, "0> {'type':'worldState','gameHour':12,'gameDaysPassed':4}");
    ASSERT_CONDUCT("", HOST, BEAT(23.998, SYNC), BEAT(0.0036, ""));
    ASSERT_CONDUCT("", HOST, BEAT(23.998, SYNC),
                   "0> {'type':'worldState','gameHour':0.001,'gameDaysPassed':4}");
}

static void the_end_of_a_visible_freeze_needs_a_sync(void **state) {
    (void)state;
    ASSERT_CONDUCT("CLN-3", HOST, BEAT(12.0056, ""), BEAT(12.0056, ""), BEAT(12.0056, ""), BEAT(12.01, ""));
    ASSERT_CONDUCT("", HOST, BEAT(12.0056, ""), BEAT(12.0056, ""), BEAT(12.0056, ""), BEAT(12.0056, SYNC),
                   BEAT(12.0111, ""));
}

static void syncs_need_a_cause(void **state) {
    (void)state;
    ASSERT_CONDUCT("CLN-2", HOST, BEAT(12.0056, SYNC), BEAT(12.0111, SYNC), BEAT(12.0167, SYNC),
                   BEAT(12.0222, SYNC), BEAT(12.0278, SYNC));
    ASSERT_CONDUCT("", HOST, BEAT(12.003, SYNC), BEAT(12.006, SYNC), BEAT(12.009, SYNC), BEAT(12.012, SYNC),
                   BEAT(12.015, SYNC));
    ASSERT_CONDUCT("CLN-4", HOST, BEAT(12.0056, RAIN), BEAT(12.0111, SUN SYNC), BEAT(12.0167, SUN),
                   BEAT(12.0222, RAIN SYNC));
}

static void a_sync_may_follow_a_threshold_of_game_time(void **state) {
    (void)state;
#define ON_DAY(hour, days)                                                                                   \
    "+999", "0> {'type':'worldState','timeSync':true,'gameHour':" #hour ",'gameDaysPassed':" #days "}"
    ASSERT_CONDUCT("", HOST, ON_DAY(12.028, 3.001), ON_DAY(12.056, 3.002), ON_DAY(12.083, 3.003),
                   ON_DAY(12.111, 3.004), ON_DAY(12.139, 3.005), ON_DAY(12.167, 3.006));
    ASSERT_CONDUCT("CLN-2", HOST, ON_DAY(12.006, 3.0002), ON_DAY(12.011, 3.0005), ON_DAY(12.017, 3.0007),
                   ON_DAY(12.022, 3.0009), ON_DAY(12.028, 3.0012));
}

static void an_operator_may_set_time_and_weather(void **state) {
    (void)state;
#define OPERATOR(rest) "0< {'type':'serverWorldState'" rest "}"
    ASSERT_CONDUCT("", HOST, OPERATOR(""), BEAT(20, ""));
    ASSERT_CONDUCT("", HOST, OUTSIDE, INSIDE, OPERATOR(RAIN), FOR(1, 6, BEAT(12, ""), INSIDE), BEAT(12, RAIN),
                   "+1100", INSIDE);
    ASSERT_CONDUCT("CLN-4", HOST, OUTSIDE, INSIDE, OPERATOR(RAIN), FOR(1, 6, BEAT(12, ""), INSIDE),
                   BEAT(12, SUN), "+1100", INSIDE);
}

static void weather_stays_outdoors(void **state) {
    (void)state;
    ASSERT_CONDUCT("CLN-4", HOST, OUTSIDE, INSIDE, "+100", BEAT(12.0056, RAIN), "+1100", INSIDE);
    ASSERT_CONDUCT("", HOST, OUTSIDE, INSIDE, "+100", BEAT(12.0056, RAIN), INSIDE, OUTSIDE);
    ASSERT_CONDUCT("", HOST, INSIDE, "+100", BEAT(12.0056, RAIN), "+1100", INSIDE);
}

static void a_promoted_host_carries_on(void **state) {
    (void)state;
    ASSERT_CONDUCT("", FOLLOWER, HEARS(12, SYNC RAIN), "+5000", PROMOTED, "0> " STATE(12.028, SYNC RAIN));
    ASSERT_CONDUCT("CLN-7", FOLLOWER, HEARS(12, SYNC RAIN), "+5000", PROMOTED, "0> " STATE(8, SYNC RAIN));
    ASSERT_CONDUCT("CLN-7", FOLLOWER, HEARS(12, SYNC RAIN), "+5000", PROMOTED, "0> " STATE(12.028, SYNC SUN));
    ASSERT_CONDUCT("", FOLLOWER, OUTSIDE, INSIDE, HEARS(12, SYNC RAIN), "+5000", OUTSIDE, PROMOTED,
                   "0> " STATE(12.028, SYNC SUN));
    ASSERT_CONDUCT("", FOLLOWER, HEARS(12, RAIN), PROMOTED, "0> " STATE(8, SYNC));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_client_and_a_steady_host_are_fine),
        cmocka_unit_test(a_new_host_syncs_at_once),
        cmocka_unit_test(heartbeats_may_have_one_long_gap),
        cmocka_unit_test(a_jump_needs_a_sync_and_midnight_is_none),
        cmocka_unit_test(the_end_of_a_visible_freeze_needs_a_sync),
        cmocka_unit_test(syncs_need_a_cause),
        cmocka_unit_test(a_sync_may_follow_a_threshold_of_game_time),
        cmocka_unit_test(an_operator_may_set_time_and_weather),
        cmocka_unit_test(weather_stays_outdoors),
        cmocka_unit_test(a_promoted_host_carries_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
