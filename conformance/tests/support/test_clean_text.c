#include "support/clean_text.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_text_is_kept),
        cmocka_unit_test(controls_and_invalid_bytes_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
