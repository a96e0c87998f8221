#include "driver/omissions.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define HELLO "{\"type\":\"hello\",\"protocolVersion\":2}\n"
#define KEEP_ALIVE "{\"type\":\"keepAlive\"}\n"
#define CHAT "{\"type\":\"chat\"}\n"
#define WORLD "{\"type\":\"worldState\",\"gameHour\":1,\"gameDaysPassed\":2}\n"
#define WRITES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* One client's writes, at the places from 1 on. */
static transcript record_of(const char *const *writes) {
    transcript record = {0};
    transcript_set_name(&record, 0, "alice");
    for (size_t i = 0; writes[i] != NULL; i++) {
        transcript_add(
            &record,
            &(event){.kind = EVENT_SEND, .bytes = writes[i], .length = strlen(writes[i]), .place = i + 1});
    }
    return record;
}

/* `wanted` has a | after each write. */
static void assert_sent(const omissions *left_out, const char *const *writes, const char *wanted) {
    line_filter filter = {0};
    text sent = {0};
    for (size_t i = 0; writes[i] != NULL; i++) {
        text bytes = {0};
        text_add_string(&bytes, writes[i]);
        omissions_filter(left_out, i + 1, &filter, &bytes, &sent);
        text_add_string(&sent, "|");
        text_free(&bytes);
    }
    assert_string_equal(sent.bytes, wanted);
    text_free(&sent);
    text_free(&filter.line);
}

static bool leave_out(omissions *left_out, const char *const *writes, coproto_rule rule, uint64_t place) {
    transcript record = record_of(writes);
    rule_set rules = rule_set_of(rule);
    bool has_grown = omissions_add(left_out, &record, &rules, place);
    transcript_free(&record);
    return has_grown;
}

static void assert_without(coproto_rule rule, uint64_t place, const char *const *writes, const char *wanted) {
    omissions left_out = {0};
    assert_true(leave_out(&left_out, writes, rule, place));
    assert_sent(&left_out, writes, wanted);
    omissions_free(&left_out);
}

static void the_other_lines_of_a_write_stay(void **state) {
    (void)state;
    assert_without(COPROTO_SES_12, 1, WRITES(HELLO WORLD HELLO KEEP_ALIVE), HELLO WORLD KEEP_ALIVE "|");
    assert_without(COPROTO_FRM_13, 2, WRITES(HELLO, CHAT KEEP_ALIVE CHAT), HELLO "|" KEEP_ALIVE "|");
}

static void a_cut_line_is_left_out_whole(void **state) {
    (void)state;
    assert_without(COPROTO_LIM_11, 3, WRITES(HELLO "{\"type\":", "\"keep", "Alive\"}\n" WORLD),
                   HELLO "||" WORLD "|");
}

static void other_steps_keep_their_cuts(void **state) {
    (void)state;
    assert_without(COPROTO_LIM_11, 3, WRITES("{\"type\":", "\"chat\"}\n", KEEP_ALIVE),
                   "{\"type\":|\"chat\"}\n||");
}

static void a_last_fragment_is_never_sent(void **state) {
    (void)state;
    assert_without(COPROTO_FRM_12, 2, WRITES(HELLO, WORLD "{\"type\":\"chat\"}"), HELLO "|" WORLD "|");
}

static void one_step_goes_first_and_then_all_of_its_kind(void **state) {
    (void)state;
    const char *const *writes = WRITES(HELLO, KEEP_ALIVE, KEEP_ALIVE, KEEP_ALIVE);
    omissions left_out = {0};
    assert_true(leave_out(&left_out, writes, COPROTO_LIM_11, 4));
    assert_sent(&left_out, writes, HELLO "|" KEEP_ALIVE "|" KEEP_ALIVE "||");
    assert_true(leave_out(&left_out, writes, COPROTO_LIM_11, 3));
    assert_sent(&left_out, writes, HELLO "||||");
    assert_false(leave_out(&left_out, writes, COPROTO_LIM_11, 2));
    omissions_free(&left_out);
}

static void a_first_hello_is_no_test_of_the_second(void **state) {
    (void)state;
    omissions left_out = {0};
    assert_false(leave_out(&left_out, WRITES("{\"type\":\"hello\"}\n", HELLO), COPROTO_SES_12, 2));
    omissions_free(&left_out);
}

static void a_stall_is_left_out(void **state) {
    (void)state;
    transcript record = record_of(WRITES(HELLO));
    transcript_add(&record, &(event){.kind = EVENT_STALL, .place = 2});
    transcript_add(&record, &(event){.kind = EVENT_STALL, .place = 5});
    omissions left_out = {0};
    rule_set rules = rule_set_of(COPROTO_FRM_15);
    assert_true(omissions_add(&left_out, &record, &rules, 2));
    assert_true(omissions_drop_stall(&left_out, 2));
    assert_false(omissions_drop_stall(&left_out, 5));
    omissions_free(&left_out);
    transcript_free(&record);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_other_lines_of_a_write_stay),
        cmocka_unit_test(a_cut_line_is_left_out_whole),
        cmocka_unit_test(other_steps_keep_their_cuts),
        cmocka_unit_test(a_last_fragment_is_never_sent),
        cmocka_unit_test(one_step_goes_first_and_then_all_of_its_kind),
        cmocka_unit_test(a_first_hello_is_no_test_of_the_second),
        cmocka_unit_test(a_stall_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
