#include <coproto/json.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cjson/cJSON.h>
#include <cmocka.h>
#include <inttypes.h>
#include <limits.h>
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

static void expect_number(const char *text, double value, unsigned spelling) {
    coproto_json json = read_json(text, strlen(text));
    if (json.tree->valuedouble != value || coproto_json_spelling(json.tree) != spelling) {
        fail_msg("%s: %.17g, spelling %u", text, json.tree->valuedouble, coproto_json_spelling(json.tree));
    }
    cJSON_Delete(json.tree);
}

static void keeps_values_and_spellings(void **state) {
    (void)state;
    expect_number("4294967295", 4294967295.0, 0);
    expect_number("3e0", 3, COPROTO_SPELLED_AS_FLOAT);
    expect_number("007", 7, 0);
    expect_number("+1", 1, 0);
    expect_number(".5", 0.5, COPROTO_SPELLED_AS_FLOAT);
    expect_number("+.5e+1", 5, COPROTO_SPELLED_AS_FLOAT);
    expect_number("1.", 1, COPROTO_SPELLED_AS_FLOAT);
    expect_number("0e999", 0, COPROTO_SPELLED_AS_FLOAT);
    expect_number("-.5", -0.5, COPROTO_SPELLED_AS_FLOAT);
    expect_number("2.e3", 2000, COPROTO_SPELLED_AS_FLOAT);
    expect_number("-Infinity", -INFINITY, COPROTO_SPELLED_AS_WORD);
    expect_number("12" ZEROS, 12e61, 0);
    expect_number("123" ZEROS, 123e61, COPROTO_SPELLED_LONG);
    expect_number("0." ZEROS "25e62", 2.5, COPROTO_SPELLED_LONG | COPROTO_SPELLED_AS_FLOAT);
    expect_number("-15e-" ZEROS "1", -1.5, COPROTO_SPELLED_LONG | COPROTO_SPELLED_AS_FLOAT);
    expect_number("1e9" ZEROS, INFINITY, COPROTO_SPELLED_LONG | COPROTO_SPELLED_AS_FLOAT);
}

static void expect_as_strtod(const char *text) {
    coproto_json json = read_json(text, strlen(text));
    double found = json.tree->valuedouble, expected = strtod(text, NULL);
    if (found != expected || !signbit(found) != !signbit(expected)) {
        fail_msg("%s: %a, not %a", text, found, expected);
    }
    cJSON_Delete(json.tree);
}

static void expect_with_every_point(uint64_t digits, int exponent) {
    char text[24], number[48];
    int count = snprintf(text, sizeof text, "%" PRIu64, digits);
    for (int whole = 0; whole <= count; whole++) {
        snprintf(number, sizeof number, "%.*s.%s", whole, text, text + whole);
        expect_as_strtod(number);
    }
    snprintf(number, sizeof number, "-0.00%se%d", text, exponent);
    expect_as_strtod(number);
}

static void rounds_as_strtod(void **state) {
    (void)state;
    expect_as_strtod("-0");
    uint64_t random = 1;
    for (int round = 0; round < 10000; round++) {
        int exponent = round % 700 - 350;
        random = random * UINT64_C(6364136223846793005) + 1;
        expect_with_every_point(random >> round % 16, exponent);
        expect_with_every_point(random >> round % 64, exponent);
        /* Halfway between two doubles once it is divided by 100, and either side of that. */
        uint64_t tie = (random >> 10 | UINT64_C(1) << 53 | 1) * 100;
        expect_with_every_point(tie - 1 + (uint64_t)round % 3, exponent);
    }
}

static void the_last_of_many_digits_breaks_a_tie(void **state) {
    (void)state;
    const unsigned spelling = COPROTO_SPELLED_LONG | COPROTO_SPELLED_AS_FLOAT;
    char text[1100];
    for (int places = 50; places < 1000; places++) {
        snprintf(text, sizeof text, "9007199254740993.%0*d", places, 0);
        expect_number(text, 0x1p53, spelling);
        snprintf(text, sizeof text, "9007199254740993.%0*d", places, 1);
        expect_number(text, 0x1p53 + 2, spelling);
    }
}

static void sets_valueint_as_cjson_does(void **state) {
    (void)state;
    static const char TEXT[] = "[7,-2.9,25e-1,2147483646,4294967295,-2147483649,-Infinity,true,false,\"1\"]";
    static const int EXPECTED[] = {7, -2, 2, INT_MAX - 1, INT_MAX, INT_MIN, INT_MIN, 1, 0, 0};
    coproto_json json = read_json(TEXT, strlen(TEXT));
    for (int i = 0; i < (int)(sizeof EXPECTED / sizeof *EXPECTED); i++) {
        assert_int_equal(cJSON_GetArrayItem(json.tree, i)->valueint, EXPECTED[i]);
    }
    cJSON_Delete(json.tree);
}

/* Deletes the tree. */
static void expect_printed(cJSON *tree, const char *expected) {
    char *printed = cJSON_PrintUnformatted(tree);
    assert_string_equal(printed, expected);
    cJSON_free(printed);
    cJSON_Delete(tree);
}

#define DECODED(text, printed) expect_printed(read_json(text, sizeof(text) - 1).tree, printed)

static void decodes_strings_and_near_json(void **state) {
    (void)state;
    DECODED("\"a\\\"\\\\\\/\\b\\f\\n\\r\\tz\"", "\"a\\\"\\\\/\\b\\f\\n\\r\\tz\"");
    DECODED("\"\\u007F\\u0080\\u07FF\\u0800\\uFFFF\"", "\"\x7F\xC2\x80\xDF\xBF\xE0\xA0\x80\xEF\xBF\xBF\"");
    DECODED("\"\\uD800\\uDC00\\uDBFF\\uDFFF\"", "\"\U00010000\U0010FFFF\"");
    DECODED("\"\u00E9\u20AC\U0001F600\x01\"", "\"\u00E9\u20AC\U0001F600\\u0001\"");
    DECODED("\"\\q\\u12\"", "\"\\\\q\\\\u12\"");
    DECODED("\"\\u0000\0\\uD800\xFF\"", "\"\U00100000\U00100000\U0010D800\U001000FF\"");
    DECODED("\xEF\xBB\xBF{/**/\"a\"\f:[1,],}//", "{\"a\":[1]}");
}

static void cjson_can_change_the_tree(void **state) {
    (void)state;
    static const char TEXT[] = "{\"a\":[1,2,3],\"b\":\"x\",\"c\":null}";
    cJSON *tree = read_json(TEXT, strlen(TEXT)).tree, *list = tree->child;
    cJSON_AddItemToArray(list, cJSON_DetachItemFromArray(list, 1));
    cJSON_SetValuestring(list->next, "a longer string");
    cJSON_DeleteItemFromObjectCaseSensitive(tree, "c");
    cJSON_AddItemToObject(tree, "d", cJSON_Duplicate(list, true));
    expect_printed(tree, "{\"a\":[1,3,2],\"b\":\"a longer string\",\"d\":[1,3,2]}");
}

static void checks_but_empties_what_is_too_deep(void **state) {
    (void)state;
    static const char INNER[] = "{\"a\":1,\"a\":[2]}";
    char text[2 * COPROTO_JSON_KEPT_DEPTH + sizeof INNER];
    memset(text, ']', sizeof text);
    memset(text, '[', COPROTO_JSON_KEPT_DEPTH);
    memcpy(text + COPROTO_JSON_KEPT_DEPTH, INNER, sizeof INNER - 1);
    coproto_json json = read_json(text, sizeof text - 1);
    assert_true(coproto_json_has(&json, COPROTO_JSON_REPEATED_NAME));
    const cJSON *item = json.tree;
    for (int level = 0; level < COPROTO_JSON_KEPT_DEPTH; level++) {
        item = item->child;
    }
    assert_true(cJSON_IsObject(item) && item->child == NULL);
    cJSON_Delete(json.tree);
}

static int allocations_left;

/* cmocka fails a test that leaks one of these blocks, or writes past its end. */
static void *scarce_malloc(size_t size) {
    return allocations_left-- == 0 ? NULL : test_malloc(size);
}

static void scarce_free(void *block) {
    test_free(block);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    char text[500] = "[[\"plain\",\"\\n\"],{";
    size_t length = strlen(text);
    for (int name = 0; name < 30; name++) {
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "\"%d\":0%s", name, name < 29 ? "," : "}]");
    }
    cJSON_InitHooks(&(cJSON_Hooks){scarce_malloc, scarce_free});
    bool succeeded = false;
    for (int allowed = 0; !succeeded; allowed++) {
        coproto_json json;
        allocations_left = allowed;
        succeeded = coproto_json_read(text, length, &json);
        assert_int_equal(succeeded, allocations_left >= 0);
        assert_int_equal(succeeded, json.tree != NULL);
        cJSON_Delete(json.tree);
    }
    cJSON_InitHooks(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_json),
        cmocka_unit_test(finds_where_it_breaks),
        cmocka_unit_test(knows_near_json),
        cmocka_unit_test(knows_what_parsers_differ_on),
        cmocka_unit_test(copes_with_size),
        cmocka_unit_test(keeps_values_and_spellings),
        cmocka_unit_test(rounds_as_strtod),
        cmocka_unit_test(the_last_of_many_digits_breaks_a_tie),
        cmocka_unit_test(sets_valueint_as_cjson_does),
        cmocka_unit_test(decodes_strings_and_near_json),
        cmocka_unit_test(cjson_can_change_the_tree),
        cmocka_unit_test(checks_but_empties_what_is_too_deep),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
