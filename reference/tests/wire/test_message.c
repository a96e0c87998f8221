#include <coproto/message.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define TRANSFORM                                                                                            \
    "{\"type\":\"transform\",\"x\":1,\"y\":2,\"z\":3,\"angleZ\":0,\"cellId\":\"0000003C\",\"playerId\":1}"
#define KEEP_ALIVE "{\"type\":\"keepAlive\"}"
#define HOST "{\"type\":\"worldStateHost\",\"worldStateHostPlayerId\":1}"
#define SOUND "COG2\1\1\0\0\0\0\0\5"

static void a_header_is_written_and_read_as_the_table_says(void **state) {
    (void)state;
    char bytes[COPROTO_HEADER_SIZE];
    coproto_header_write((coproto_header){COPROTO_NPC_STATE, 0x81020304}, bytes);
    assert_memory_equal(bytes, "COG2\1\2\0\0\x81\2\3\4", COPROTO_HEADER_SIZE);
    coproto_header read;
    assert_null(coproto_header_read(bytes, sizeof bytes, &read));
    assert_true(read.type == COPROTO_NPC_STATE && read.number == 0x81020304);
    assert_non_null(coproto_header_read(bytes, sizeof bytes - 1, &read));
}

static void a_header_starts_with_its_magic(void **state) {
    (void)state;
    assert_int_equal(coproto_header_length("COG2", 3), 0);
    assert_int_equal(coproto_header_length("COG2", 4), 4);
    assert_int_equal(coproto_header_length(SOUND "{}", 14), COPROTO_HEADER_SIZE);
    assert_int_equal(coproto_header_length(TRANSFORM, strlen(TRANSFORM)), 0);
}

static void numbers_wrap_to_one(void **state) {
    (void)state;
    assert_int_equal(coproto_number_after(0), 1);
    assert_int_equal(coproto_number_after(UINT32_MAX - 1), UINT32_MAX);
    assert_int_equal(coproto_number_after(UINT32_MAX), 1);
    assert_true(coproto_number_is_newer(UINT32_MAX, 0));
    assert_true(coproto_number_is_newer(1, UINT32_MAX));
    assert_true(coproto_number_is_newer(0x80000000, 1));
    assert_false(coproto_number_is_newer(0x80000001, 1));
    assert_false(coproto_number_is_newer(7, 7));
    assert_false(coproto_number_is_newer(6, 7));
}

#define ROW(from, message, number, fate, rule)                                                               \
    { message, sizeof(message) - 1, COPROTO_FROM_##from, number, COPROTO_##fate, COPROTO_##rule }

static void a_header_must_fit_its_packet(void **state) {
    (void)state;
    static const struct {
        const char *message;
        size_t length;
        coproto_direction from;
        uint32_t number;
        coproto_fate fate;
        coproto_rule rule;
    } ROWS[] = {
        ROW(CLIENT, SOUND TRANSFORM, 5, MUST_ACCEPT, RULE_NONE),
        ROW(CLIENT, KEEP_ALIVE, 0, MUST_ACCEPT, RULE_NONE),
        ROW(CLIENT, TRANSFORM, 0, SHOULD_ACCEPT, MSG_5),
        ROW(CLIENT, SOUND, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, SOUND KEEP_ALIVE, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\1\2\0\0\0\0\0\5" TRANSFORM, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\2\1\0\0\0\0\0\5" TRANSFORM, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\1\0\0\0\0\0\0\5" TRANSFORM, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\1\3\0\0\0\0\0\5" TRANSFORM, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\1\1\1\0\0\0\0\5" TRANSFORM, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\1\1\0\1\0\0\0\5" TRANSFORM, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\1\1\0\0\0\0\0\0" TRANSFORM, 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, "COG2\1\1", 0, MUST_REJECT, MSG_4),
        ROW(CLIENT, SOUND "{", 5, MUST_REJECT, FRM_5),
        ROW(RELAY, SOUND TRANSFORM, 5, MUST_ACCEPT, RULE_NONE),
        ROW(RELAY, TRANSFORM, 0, MUST_REJECT, MSG_3),
        ROW(RELAY, "COG2\1\2\0\0\0\0\0\5" TRANSFORM, 0, MUST_REJECT, MSG_3),
        ROW(RELAY, SOUND HOST, 0, MUST_REJECT, MSG_2),
    };
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
        coproto_packet packet;
        size_t header = coproto_header_length(ROWS[i].message, ROWS[i].length);
        assert_true(coproto_validate_message(ROWS[i].message + header, ROWS[i].length - header, ROWS[i].from,
                                             &packet));
        uint32_t number = coproto_validate_header(ROWS[i].message, header, ROWS[i].from, &packet);
        if (number != ROWS[i].number || packet.members.fate != ROWS[i].fate ||
            packet.members.fate_rule != ROWS[i].rule ||
            packet.usable != (ROWS[i].fate != COPROTO_MUST_REJECT)) {
            fail_msg("row %zu has the number %u and the fate %d", i + 1, number, packet.members.fate);
        }
        coproto_packet_free(&packet);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_is_written_and_read_as_the_table_says),
        cmocka_unit_test(a_header_starts_with_its_magic),
        cmocka_unit_test(numbers_wrap_to_one),
        cmocka_unit_test(a_header_must_fit_its_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
