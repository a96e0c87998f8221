#include <coproto/framer.h>
#include <coproto/limits.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>

/* Feeds the stream in pieces. Each frame is logged as its text, its length if long, or "!". */
static void expect_in_pieces(const char *stream, size_t piece, const char *expected) {
    coproto_framer framer = {0};
    char log[128] = "";
    for (size_t left = strlen(stream); left > 0;) {
        size_t length = piece < left ? piece : left, line_length;
        const char *line;
        coproto_frame frame;
        left -= length;
        while ((frame = coproto_framer_next(&framer, &stream, &length, &line, &line_length)) !=
               COPROTO_FRAME_MORE) {
            size_t used = strlen(log);
            if (frame != COPROTO_FRAME_LINE) {
                snprintf(log + used, sizeof log - used, "!|");
            } else if (line_length > 16) {
                snprintf(log + used, sizeof log - used, "%zu|", line_length);
            } else {
                snprintf(log + used, sizeof log - used, "%.*s|", (int)line_length, line);
            }
        }
        assert_int_equal(length, 0);
        assert_true(framer.capacity <= COPROTO_MAX_LINE);
    }
    coproto_framer_free(&framer);
    assert_string_equal(log, expected);
}

static void expect(size_t padding, const char *rest, const char *expected) {
    static char stream[4 * COPROTO_MAX_LINE];
    static const size_t PIECES[] = {1, 2, 3, 1000, COPROTO_MAX_LINE, COPROTO_MAX_LINE + 1, SIZE_MAX};
    memset(stream, 'x', padding);
    strcpy(stream + padding, rest);
    for (size_t i = 0; i < sizeof PIECES / sizeof *PIECES; i++) {
        expect_in_pieces(stream, PIECES[i], expected);
    }
}

static void cuts_at_line_feeds(void **state) {
    (void)state;
    expect(0, "one\ntwo\n", "one|two|");
    expect(0, "\n\na\r\n", "||a\r|");
    expect(0, "one\nunfinished", "one|");
}

static void limits_the_line(void **state) {
    (void)state;
    expect(65535, "\na\n", "65535|a|");
    expect(65536, "\na\n", "65536|a|");
    expect(65537, "\na\n", "!|a|");
    expect(65536, "", "");
    expect(65537, "", "!|");
    expect(200000, "tail\na\n", "!|a|");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cuts_at_line_feeds),
                                       cmocka_unit_test(limits_the_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
