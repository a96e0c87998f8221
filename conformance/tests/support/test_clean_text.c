#include "support/clean_text.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static void assert_cleaned(const char *raw, const char *expected) {
    text out = {0};
    text_add_clean(&out, raw);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

static void valid_text_is_kept(void **state) {
    (void)state;
    assert_cleaned(NULL, "");
    assert_cleaned("two\nlines", "two\nlines");
    assert_cleaned("\u00e9\u20ac\U0010ffff", "\u00e9\u20ac\U0010ffff");
}

static void controls_and_invalid_bytes_are_escaped(void **state) {
    (void)state;
    assert_cleaned("\033\r\x7f", "\\x1b\\x0d\\x7f");
    assert_cleaned("\xc2\x9b", "\\xc2\\x9b");
    assert_cleaned("\xff\x80", "\\xff\\x80");
    assert_cleaned("\xe2\x82", "\\xe2\\x82");
    assert_cleaned("\xc0\xaf", "\\xc0\\xaf");
    assert_cleaned("\xed\xa0\x80", "\\xed\\xa0\\x80");
    assert_cleaned("\xef\xbf\xbf", "\\xef\\xbf\\xbf");
    assert_cleaned("\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80");
}

static void what_reorders_or_hides_text_is_escaped(void **state) {
    (void)state;
    /* Written as bytes, since a compiler warns of the overrides themselves. */
    static const unsigned char HIDDEN[][5] = {
        {0xe2, 0x80, 0xae}, {0xe2, 0x81, 0xa6}, {0xe2, 0x80, 0x8b},
        {0xe2, 0x80, 0xa8}, {0xef, 0xbb, 0xbf}, {0xc2, 0xa0},
        {0xc2, 0xad},       {0xd8, 0x9c},       {0xf3, 0xa0, 0x81, 0x81}};
    for (size_t i = 0; i < sizeof HIDDEN / sizeof *HIDDEN; i++) {
        text expected = {0};
        for (const unsigned char *byte = HIDDEN[i]; *byte != 0; byte++) {
            text_printf(&expected, "\\x%02x", *byte);
        }
        assert_cleaned((const char *)HIDDEN[i], expected.bytes);
        text_free(&expected);
    }
}

static void an_excerpt_has_whole_characters(void **state) {
    (void)state;
    const char *line = "a\u00e9\u20ac\U0001F600\u00e9\u20ac\U0001F600\u20ac\U0001F600\u00e9";
    text out = {0};
    for (size_t limit = 0; limit <= strlen(line); limit++) {
        text_clear(&out);
        text_add_printable(&out, line, strlen(line), limit);
        assert_null(strchr(out.bytes, '\\'));
    }
    assert_string_equal(out.bytes, line);
    text_clear(&out);
    text_add_printable(&out, line, strlen(line), 6);
    assert_string_equal(out.bytes, "a\u00e9 [23 more bytes] \u00e9");
    text_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_text_is_kept),
        cmocka_unit_test(what_reorders_or_hides_text_is_escaped),
        cmocka_unit_test(an_excerpt_has_whole_characters),
        cmocka_unit_test(controls_and_invalid_bytes_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
