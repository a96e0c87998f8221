#include "driver/should_causes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

enum { BOB = 1, CAROL = 2, CHAT = 2, SHORT_ID = 3, HELLO_AGAIN = 4, PLAIN = 5, WORLD = 6 };

/* What alice sends, at the places and times from 1 on. */
static const char *const LINES[] = {
    "{\"type\":\"hello\",\"protocolVersion\":2}\n",
    "{\"type\":\"chat\"}\n",
    "{\"type\":\"transform\",\"x\":0,\"y\":0,\"z\":0,\"angleZ\":0,\"cellId\":\"3C\"}\n",
    "{\"type\":\"hello\",\"protocolVersion\":2}\n",
    "{\"type\":\"transform\",\"x\":0,\"y\":0,\"z\":0,\"angleZ\":0,\"cellId\":\"0000003C\"}\n",
    "{\"type\":\"worldState\",\"gameHour\":1,\"gameDaysPassed\":2}\n",
};

/* Bob's, after the step at that place. */
static unmet_expectation unmet(symptom seen, coproto_type type, coproto_rule at_stake, unsigned place) {
    return (unmet_expectation){seen, type, BOB, at_stake, place, place};
}

static finding broken(coproto_rule rule, symptom seen, uint32_t connection, unsigned place) {
    return (finding){.rule = rule,
                     .suspects = rule_set_of(rule),
                     .symptoms = seen,
                     .connection = connection,
                     .time = place,
                     .place = place};
}

static should_cause cause_of(unmet_expectation expectation, finding should) {
    transcript record = {0};
    for (size_t i = 0; i < expectation.step_place; i++) {
        transcript_add(
            &record,
            &(event){.kind = EVENT_SEND, .bytes = LINES[i], .length = strlen(LINES[i]), .place = i + 1});
    }
    should_cause cause = should_cause_of(&expectation, &should, false, &record);
    transcript_free(&record);
    return cause;
}

#define WEIGHS(wanted, expectation, should) assert_int_equal(cause_of(expectation, should).weight, wanted)

static void a_forwarded_unknown_type_explains_no_loss(void **state) {
    (void)state;
    finding chat = broken(COPROTO_FRM_13, SYMPTOM_NOT_REJECTED, BOB, CHAT);
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_NO_NOTICE, COPROTO_UNKNOWN_TYPE, COPROTO_TRN_1, CHAT), chat);
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_NO_NOTICE, COPROTO_UNKNOWN_TYPE, COPROTO_FRM_13, CHAT), chat);
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_NO_COPY, COPROTO_WORLD_STATE, COPROTO_WLD_1, WORLD), chat);
    WEIGHS(CAUSE_CERTAIN, unmet(SYMPTOM_WRONG_RECIPIENT, COPROTO_UNKNOWN_TYPE, COPROTO_FRM_13, CHAT), chat);
}

static void a_lost_copy_explains_only_its_own_type_at_its_own_client(void **state) {
    (void)state;
    unmet_expectation transform = unmet(SYMPTOM_NO_COPY, COPROTO_TRANSFORM, COPROTO_TRN_1, PLAIN);
    finding replaced = broken(COPROTO_TRN_10, SYMPTOM_NO_COPY, BOB, PLAIN);
    WEIGHS(CAUSE_CERTAIN, transform, replaced);
    WEIGHS(CAUSE_NONE, transform, broken(COPROTO_TRN_10, SYMPTOM_NO_COPY, CAROL, PLAIN));
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_NO_COPY, COPROTO_WORLD_STATE, COPROTO_WLD_1, PLAIN), replaced);
    WEIGHS(CAUSE_POSSIBLE, unmet(SYMPTOM_NO_COPY, COPROTO_TRANSFORM, COPROTO_TRN_1, WORLD), replaced);
}

static void a_missing_disconnect_explains_no_other_notice(void **state) {
    (void)state;
    finding untold = broken(COPROTO_SES_11, SYMPTOM_NO_NOTICE, BOB, WORLD);
    WEIGHS(CAUSE_CERTAIN, unmet(SYMPTOM_NO_NOTICE, COPROTO_DISCONNECT, COPROTO_HST_4, WORLD), untold);
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_NO_NOTICE, COPROTO_WORLD_STATE_HOST, COPROTO_HST_4, WORLD), untold);
}

static void a_wrong_member_explains_only_what_its_own_rule_expects(void **state) {
    (void)state;
    finding lower_case = broken(COPROTO_TRN_8, SYMPTOM_CHANGED, BOB, PLAIN);
    WEIGHS(CAUSE_CERTAIN, unmet(SYMPTOM_NO_COPY, COPROTO_TRANSFORM, COPROTO_TRN_8, PLAIN), lower_case);
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_NO_COPY, COPROTO_TRANSFORM, COPROTO_TRN_1, PLAIN), lower_case);
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_WRONG_RECIPIENT, COPROTO_TRANSFORM, COPROTO_INT_3, PLAIN), lower_case);
}

static void a_breach_that_may_have_changed_the_state_casts_doubt_on_its_step(void **state) {
    (void)state;
    unmet_expectation world = unmet(SYMPTOM_NO_COPY, COPROTO_WORLD_STATE, COPROTO_WLD_1, WORLD);
    should_cause cause = cause_of(world, broken(COPROTO_SES_12, SYMPTOM_WRONG_RECIPIENT, CAROL, PLAIN));
    assert_true(cause.weight == CAUSE_POSSIBLE && cause.place == HELLO_AGAIN);
    cause = cause_of(world, broken(COPROTO_TRN_8, SYMPTOM_NO_COPY, CAROL, SHORT_ID));
    assert_true(cause.weight == CAUSE_POSSIBLE && cause.place == SHORT_ID);
}

static void a_needless_packet_need_not_be_the_forbidden_one(void **state) {
    (void)state;
    finding chat = broken(COPROTO_FRM_13, SYMPTOM_NOT_REJECTED, BOB, CHAT);
    WEIGHS(CAUSE_POSSIBLE, unmet(SYMPTOM_WRONG_RECIPIENT, COPROTO_UNKNOWN_TYPE, COPROTO_SES_7, CHAT), chat);
    WEIGHS(CAUSE_NONE, unmet(SYMPTOM_WRONG_RECIPIENT, COPROTO_WORLD_STATE, COPROTO_WLD_2, WORLD), chat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forwarded_unknown_type_explains_no_loss),
        cmocka_unit_test(a_lost_copy_explains_only_its_own_type_at_its_own_client),
        cmocka_unit_test(a_missing_disconnect_explains_no_other_notice),
        cmocka_unit_test(a_wrong_member_explains_only_what_its_own_rule_expects),
        cmocka_unit_test(a_breach_that_may_have_changed_the_state_casts_doubt_on_its_step),
        cmocka_unit_test(a_needless_packet_need_not_be_the_forbidden_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
