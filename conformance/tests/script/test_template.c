#include "script/template.h"

#include "support/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bool seven(void *user, span name, double *value, text *cause) {
    (void)user;
    (void)name;
    (void)cause;
    *value = 7;
    return true;
}

static text expand(const char *source) {
    coproto_limits limits = coproto_limits_standard();
    text out = {0};
    value_scope scope = {.limits = &limits, .lookup = seven, .cause = &out};
    template_expand(&scope, source, &out);
    return out;
}

static void forms_expand(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"a $x ${x}y $$x", "a 7 7y $x"},
        {"$(1+2*3) $((1+2)*3) $(-$x/2) $(8-2-1)", "7 9 -3.5 5"},
        {"$(idle/2+500ms) $(rate) $(legacy)", "30.5 120 1"},
        {"$(4294967295+1) $(1/3)", "4294967296 0.33333333333333331"},
        {"$(hex 41 4a)", "AJ"},
        {"$(times 3 (a))$(times 0 b)", "(a)(a)(a)"},
        {"$(times 7/2 $($k+10)$(hex 2c))", "11,12,13,"},
        {"a$(pad 5)b", "a   b"},
        {"[$(pad 7 x$(hex 79))]", "[xyxy ]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        text out = expand(CASES[i][0]);
        assert_string_equal(text_string(&out), CASES[i][1]);
        text_free(&out);
    }
}

static void long_texts_have_their_exact_length(void **state) {
    (void)state;
    text out = expand("{$(times 10000 abc)$(pad 65535 de)}");
    assert_int_equal(out.length, 65535);
    assert_string_equal(out.bytes + 65529, "dede }");
    text_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_expand),
        cmocka_unit_test(long_texts_have_their_exact_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
