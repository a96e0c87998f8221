#include <coproto/json.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cjson/cJSON.h>
#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ZEROS "0000000000000000000000000000000000000000000000000000000000000" /* 61 */

/* Reads from a block of the exact size, so that ASan sees a read past the end. */
static coproto_json read_json(const char *text, size_t length) {
    char *exact = malloc(length > 0 ? length : 1);
    memcpy(exact, text, length);
    coproto_json json;
    assert_true(coproto_json_read(exact, length, &json));
    free(exact);
    return json;
}

static void expect_remark(const char *text, size_t length, int expected, size_t position) {
    coproto_json json = read_json(text, length);
    int first = 0;
    while (first < COPROTO_JSON_REMARK_COUNT && !coproto_json_has(&json, (coproto_json_remark)first)) {
        first++;
    }
    size_t found_at = first < COPROTO_JSON_REMARK_COUNT ? json.remarks[first].position : 0;
    if (first != expected || found_at != position) {
        fail_msg("%.80s: remark %d at %zu, not %d at %zu", text, first, found_at, expected, position);
    }
    assert_int_equal(json.tree == NULL, expected <= COPROTO_JSON_BROKEN);
    cJSON_Delete(json.tree);
}

#define REMARK(text, remark, position) expect_remark(text, sizeof(text) - 1, COPROTO_JSON_##remark, position)
#define CLEAN(text) REMARK(text, REMARK_COUNT, 0)

static void accepts_json(void **state) {
    (void)state;
    CLEAN(" { \"a\" :\t[ true , false , null , { } , [ ] ] } ");
    CLEAN("[0,-0,0.5,-1.25e+3,1E-2,10,1e999]");
    CLEAN("\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\uD83D\\uDE00\\uD7FF\\uE000\"");
    CLEAN("\" \x7F\xC2\x80\xE0\xA0\x80\xED\x9F\xBF\xF0\x90\x80\x80\xF4\x8F\xBF\xBF\"");
    CLEAN("{\"a\":{\"a\":1},\"A\":1,\"ab\":1}");
    CLEAN("7");
    REMARK("", BLANK, 0);
    REMARK(" \t\r", BLANK, 0);
    REMARK("{}\r", TRAILING_CR, 3);
    REMARK("{\r}", INNER_LINE_BREAK, 2);
}

static void finds_where_it_breaks(void **state) {
    (void)state;
    REMARK("{", BROKEN, 2);
    REMARK("{\"a\":1,", BROKEN, 8);
    REMARK("\"a\\", BROKEN, 4);
    REMARK("\"\\u12", BROKEN, 6);
    REMARK("\"\xE2\x82", BROKEN, 4);
    REMARK("{}{}", BROKEN, 3);
    REMARK("{a:1}", BROKEN, 2);
    REMARK("{\"a\" 1}", BROKEN, 6);
    REMARK("[1 2]", BROKEN, 4);
    REMARK("[1}", BROKEN, 3);
    REMARK("[,]", BROKEN, 2);
    REMARK("[1,,]", BROKEN, 4);
    REMARK("[-]", BROKEN, 2);
    REMARK("[.]", BROKEN, 2);
    REMARK("[1e]", BROKEN, 4);
    REMARK("[0x1]", BROKEN, 3);
    REMARK("[nan]", BROKEN, 2);
    REMARK("[tru", BROKEN, 2);
    REMARK("{}/*", BROKEN, 3);
}

static void knows_near_json(void **state) {
    (void)state;
    REMARK("[NaN]", NON_FINITE, 2);
    REMARK("[1,-Infinity]", NON_FINITE, 4);
    REMARK("[01]", NEAR, 2);
    REMARK("[1.]", NEAR, 2);
    REMARK("[-.5]", NEAR, 2);
    REMARK("[+1]", NEAR, 2);
    REMARK("[2.e3]", NEAR, 2);
    REMARK("[1,/**/]", NEAR, 4);
    REMARK("{\"a\":1, }", NEAR, 7);
    REMARK("{}// c", NEAR, 3);
    REMARK("[\f]", NEAR, 2);
    REMARK("\"\x1F\"", NEAR, 2);
    REMARK("\"\0\0\0\0\"", NEAR, 2);
    REMARK("\"\\q\"", NEAR, 2);
    REMARK("\"\\u12\"", NEAR, 2);
    REMARK("\"\x80\"", NEAR, 2);
    REMARK("\"\xC1\xBF\"", NEAR, 2);
    REMARK("\"\xE0\x9F\xBF\"", NEAR, 2);
    REMARK("\"\xED\xA0\x80\"", NEAR, 2);
    REMARK("\"\xF0\x8F\xBF\xBF\"", NEAR, 2);
    REMARK("\"\xF4\x90\x80\x80\"", NEAR, 2);
}

static void knows_what_parsers_differ_on(void **state) {
    (void)state;
    REMARK("\xEF\xBB\xBF{}", BYTE_ORDER_MARK, 1);
    REMARK("\"a\\u0000\"", UNPORTABLE, 3);
    REMARK("\"\\uD800\\u0041\"", UNPORTABLE, 2);
    REMARK("\"\\uDC00\\uDC00\"", UNPORTABLE, 2);
    REMARK("{\"a\":1,\"a\\u0000\":2,\"\\uD800\":3,\"\\uD801\":4}", UNPORTABLE, 10);
    REMARK("[{\"a\":1,\"b\":2,\"\\u0061\":3}]", REPEATED_NAME, 0);
}

static void expect_nest(size_t depth, int remark, size_t position) {
    static char text[70000];
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    expect_remark(text, 2 * depth, remark, position);
}

static void expect_names(int count, int last, int remark) {
    char text[2000] = "{";
    size_t length = 1;
    for (int i = 0; i < count; i++) {
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "\"%d\":0,", i + 1 < count ? i : last);
    }
    text[length - 1] = '}';
    expect_remark(text, length, remark, 0);
}

static void copes_with_size(void **state) {
    (void)state;
    expect_nest(32, COPROTO_JSON_REMARK_COUNT, 0);
    expect_nest(33, COPROTO_JSON_UNPORTABLE, 33);
    expect_nest(32768, COPROTO_JSON_UNPORTABLE, 33);
    expect_nest(32769, COPROTO_JSON_BROKEN, 32769);
    for (int count = 2; count < 200; count++) {
        expect_names(count, -1, COPROTO_JSON_REMARK_COUNT);
        expect_names(count, 0, COPROTO_JSON_REPEATED_NAME);
    }
}

static void expect_number(const char *text, double value, int spelling) {
    coproto_json json = read_json(text, strlen(text));
    if (json.tree->valuedouble != value || json.tree->valueint != spelling) {
        fail_msg("%s: %.17g, spelling %d", text, json.tree->valuedouble, json.tree->valueint);
    }
    cJSON_Delete(json.tree);
}

static void keeps_values_and_spellings(void **state) {
    (void)state;
    expect_number("4294967295", 4294967295.0, 0);
    expect_number("3e0", 3, COPROTO_SPELLED_AS_FLOAT);
    expect_number("007", 7, 0);
    expect_number("-.5", -0.5, COPROTO_SPELLED_AS_FLOAT);
    expect_number("2.e3", 2000, COPROTO_SPELLED_AS_FLOAT);
    expect_number("-Infinity", -INFINITY, COPROTO_SPELLED_AS_WORD);
    expect_number("12" ZEROS, 12e61, 0);
    expect_number("123" ZEROS, 123e61, COPROTO_SPELLED_LONG);
    expect_number("0." ZEROS "25e62", 2.5, COPROTO_SPELLED_LONG | COPROTO_SPELLED_AS_FLOAT);
    expect_number("-15e-" ZEROS "1", -1.5, COPROTO_SPELLED_LONG | COPROTO_SPELLED_AS_FLOAT);
    expect_number("1e9" ZEROS, INFINITY, COPROTO_SPELLED_LONG | COPROTO_SPELLED_AS_FLOAT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_json),    cmocka_unit_test(finds_where_it_breaks),
        cmocka_unit_test(knows_near_json), cmocka_unit_test(knows_what_parsers_differ_on),
        cmocka_unit_test(copes_with_size), cmocka_unit_test(keeps_values_and_spellings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
