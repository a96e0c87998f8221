#include "script/profile.h"

#include "support/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void a_profile_changes_what_it_names(void **state) {
    (void)state;
    const char *source = "# mine\r\nidle-timeout = 1.5\r\nhandshake-timeout=800ms # short\r\n"
                         "max-players\t= 4\r\nlegacy-activation = no";
    coproto_limits limits = coproto_limits_standard();
    text error = {0};
    assert_true(profile_read_text("p", source, strlen(source), &limits, &error));
    assert_int_equal(limits.idle_timeout, 1500 * COPROTO_MILLISECOND);
    assert_int_equal(limits.handshake_timeout, 800 * COPROTO_MILLISECOND);
    assert_int_equal(limits.max_players, 4);
    assert_int_equal(limits.packet_rate, 120);
    assert_false(limits.legacy_activation);
}

static void mistakes_change_nothing(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"attempts = 3\nspeed = 1", "p:2: unknown key `speed`"},
        {"attempts = 3\nattempts = 3", "p:2: attempts is set twice"},
        {"attempts 3", "p:1: a line of a profile"},
        {"attempts = 0", "p:1: attempts takes"},
        {"attempts = -1", "p:1: attempts takes"},
        {"attempts = 99999999999999999999999", "p:1: attempts takes"},
        {"idle-timeout =", "p:1: idle-timeout takes"},
        {"idle-timeout = nan", "p:1: idle-timeout takes"},
        {"idle-timeout = 1m", "p:1: idle-timeout takes"},
        {"legacy-activation = true", "p:1: legacy-activation takes"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        coproto_limits limits = coproto_limits_standard();
        text error = {0};
        assert_false(profile_read_text("p", CASES[i][0], strlen(CASES[i][0]), &limits, &error));
        assert_memory_equal(error.bytes, CASES[i][1], strlen(CASES[i][1]));
        assert_int_equal(limits.attempts_per_window, 8);
        text_free(&error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_changes_what_it_names),
        cmocka_unit_test(mistakes_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
