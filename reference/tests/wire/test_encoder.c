#include <coproto/packet.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

static char out[512];

static void expect_rewritten(const char *text, const char *expected) {
    coproto_packet packet;
    assert_true(coproto_validate(text, strlen(text), COPROTO_FROM_EITHER, &packet));
    assert_int_equal(coproto_encode(&packet, out, strlen(expected) - 1), 0);
    assert_int_equal(coproto_encode(&packet, out, strlen(expected)), strlen(expected));
    assert_memory_equal(out, expected, strlen(expected));
    coproto_packet_free(&packet);
}

#define KEPT(text) expect_rewritten(text, text)

static void writes_each_kind(void **state) {
    (void)state;
    KEPT("{\"type\":\"disconnect\",\"playerId\":4294967295,\"serverTime\":1780212128.301}");
    KEPT("{\"type\":\"worldState\",\"gameHour\":0.30000000000000004,\"timeSync\":false}");
    KEPT("{\"type\":\"npcState\",\"npcs\":[{\"x\":-1.5,\"isDead\":true},{\"npcId\":7}]}");
    KEPT("{\"type\":\"sessionEnded\",\"code\":\"\",\"reason\":\"\\\"\\\\\\u001F \xC3\xA9\"}");
    expect_rewritten("{\"type\":\"npcState\"}", "{\"type\":\"npcState\",\"npcs\":[]}");
    expect_rewritten("{\"type\":\"hello\",\"protocolVersion\":2e0}",
                     "{\"type\":\"hello\",\"protocolVersion\":2}");
    expect_rewritten("{\"type\":\"transform\",\"cellId\":\"3c\"}",
                     "{\"type\":\"transform\",\"cellId\":\"0000003C\"}");
}

static size_t encode_member(coproto_member member, double value) {
    coproto_packet packet = {.type = COPROTO_TRANSFORM};
    coproto_record_set(&packet.members, member, value);
    return coproto_encode(&packet, out, sizeof out);
}

static void never_writes_bad_json(void **state) {
    (void)state;
    assert_int_equal(encode_member(COPROTO_X, NAN), 0);
    assert_int_equal(encode_member(COPROTO_X, -INFINITY), 0);
    assert_int_equal(encode_member(COPROTO_CELL_ID, NAN), 0);
    assert_int_equal(encode_member(COPROTO_CELL_ID, 4294967296.0), 0);
    assert_int_equal(coproto_encode(&(coproto_packet){.type = COPROTO_UNKNOWN_TYPE}, out, sizeof out), 0);
    coproto_encode(&(coproto_packet){.type = COPROTO_WELCOME, .server_name = "\xFF"}, out, sizeof out);
    assert_string_equal(out, "{\"type\":\"welcome\",\"serverName\":\"\\uFFFD\"}");
}

static void numbers_read_back_exactly(void **state) {
    (void)state;
    uint64_t bits = UINT64_C(1) << 63; /* starts at minus zero */
    for (int i = 0; i < 20000; i++, bits = bits * UINT64_C(6364136223846793005) + 1) {
        double value;
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value)) {
            coproto_packet packet;
            assert_true(coproto_validate(out, encode_member(COPROTO_X, value), COPROTO_FROM_CLIENT, &packet));
            assert_memory_equal(&packet.members.value[COPROTO_X], &value, sizeof value);
            coproto_packet_free(&packet);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_each_kind),
        cmocka_unit_test(never_writes_bad_json),
        cmocka_unit_test(numbers_read_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
