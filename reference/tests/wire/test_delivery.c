/* Delivery classes, and messages that have no line framing. */
#include <coproto/packet.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#define KEEP_ALIVE "{\"type\":\"keepAlive\"}"

typedef bool validator(const char *text, size_t length, coproto_direction from, coproto_packet *packet);

/* Returns the packet with its memory freed. */
static coproto_packet expect(validator *validate, const char *text, coproto_direction from, coproto_fate fate,
                             coproto_rule rule) {
    coproto_packet packet;
    assert_true(validate(text, strlen(text), from, &packet));
    coproto_packet_free(&packet);
    assert_int_equal(packet.members.fate, fate);
    assert_int_equal(packet.members.fate_rule, rule);
    return packet;
}

static coproto_packet expect_message(const char *text, coproto_fate fate, coproto_rule rule) {
    return expect(coproto_validate_message, text, COPROTO_FROM_CLIENT, fate, rule);
}

static coproto_packet expect_line(const char *text, coproto_fate fate, coproto_rule rule) {
    return expect(coproto_validate, text, COPROTO_FROM_CLIENT, fate, rule);
}

static void only_transforms_and_snapshots_are_unreliable(void **state) {
    (void)state;
    for (int type = 0; type <= COPROTO_NO_PACKET; type++) {
        bool unreliable = type == COPROTO_TRANSFORM || type == COPROTO_NPC_STATE;
        assert_int_equal(coproto_type_delivery((coproto_type)type),
                         unreliable ? COPROTO_UNRELIABLE_SEQUENCED : COPROTO_RELIABLE);
    }
    assert_int_equal(coproto_type_delivery((coproto_type)-1), COPROTO_RELIABLE);
}

static void line_breaks_are_plain_white_space_in_a_message_only(void **state) {
    (void)state;
    const char *const texts[] = {"{\n\"type\":\r\"keepAlive\"\r\n}", "\n" KEEP_ALIVE, KEEP_ALIVE "\n",
                                 KEEP_ALIVE "\r\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        coproto_packet packet = expect_message(texts[i], COPROTO_MUST_ACCEPT, COPROTO_RULE_NONE);
        assert_int_equal(packet.type, COPROTO_KEEP_ALIVE);
        assert_true(packet.usable);
        expect_line(texts[i], COPROTO_MAY_ACCEPT, COPROTO_RULE_NONE);
    }
    expect_message(KEEP_ALIVE "\r", COPROTO_MUST_ACCEPT, COPROTO_RULE_NONE);
    expect_line(KEEP_ALIVE "\r", COPROTO_SHOULD_ACCEPT, COPROTO_FRM_11);
}

static void a_message_is_one_strict_object(void **state) {
    (void)state;
    expect_message(KEEP_ALIVE "\n" KEEP_ALIVE, COPROTO_MUST_REJECT, COPROTO_FRM_5);
    expect_message("{\"type\":\"keepAlive\",\"a\":\"\n\"}", COPROTO_SHOULD_REJECT, COPROTO_FRM_10);
}

static void a_blank_message_is_a_fault(void **state) {
    (void)state;
    const char *const texts[] = {"", "\n", " \r\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        coproto_packet packet = expect_message(texts[i], COPROTO_MUST_REJECT, COPROTO_FRM_5);
        assert_int_equal(packet.type, COPROTO_NO_PACKET);
        assert_int_equal(packet.traits, COPROTO_TRAIT_BLANK);
        assert_int_equal(packet.issue_count, 1);
        assert_false(packet.usable);
        expect(coproto_validate_message, texts[i], COPROTO_FROM_RELAY, COPROTO_MUST_REJECT, COPROTO_FRM_7);
        assert_int_equal(expect_line(texts[i], COPROTO_MUST_REJECT, COPROTO_FRM_11).issue_count, 0);
    }
}

static const char *padded_with_line_feeds(const char *packet, size_t length) {
    static char text[COPROTO_MAX_LINE + 2];
    size_t used = strlen(packet);
    memcpy(text, packet, used + 1);
    memset(text + used, '\n', length - used);
    text[length] = '\0';
    return text;
}

static void every_byte_counts_toward_the_limit(void **state) {
    (void)state;
    expect_message(padded_with_line_feeds(KEEP_ALIVE, 65535), COPROTO_MUST_ACCEPT, COPROTO_RULE_NONE);
    expect_message(padded_with_line_feeds(KEEP_ALIVE, 65536), COPROTO_MAY_ACCEPT, COPROTO_O_2);
    expect_message(padded_with_line_feeds(KEEP_ALIVE, 65537), COPROTO_MUST_REJECT, COPROTO_FRM_4);
    const char *ready = "{\"type\":\"sessionReady\"}";
    expect(coproto_validate_message, padded_with_line_feeds(ready, 65536), COPROTO_FROM_RELAY,
           COPROTO_MUST_ACCEPT, COPROTO_RULE_NONE);
    expect(coproto_validate_message, padded_with_line_feeds(ready, 65537), COPROTO_FROM_RELAY,
           COPROTO_MUST_REJECT, COPROTO_FRM_14);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_transforms_and_snapshots_are_unreliable),
        cmocka_unit_test(line_breaks_are_plain_white_space_in_a_message_only),
        cmocka_unit_test(a_message_is_one_strict_object),
        cmocka_unit_test(a_blank_message_is_a_fault),
        cmocka_unit_test(every_byte_counts_toward_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
