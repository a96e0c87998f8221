#include "report/shared/wire_excerpt.h"
#include "sample.h"

/* Frees the transcript. */
static void assert_excerpt(transcript *record, finding found, const char *expected) {
    transcript_set_name(record, 0, "alice");
    wire_steps steps = wire_steps_of(record, &found);
    wire_excerpt excerpt = wire_excerpt_of(&steps);
    wire_steps_free(&steps);
    text joined = {0};
    for (size_t i = 0; i < excerpt.count; i++) {
        text_printf(&joined, "%s\n", excerpt.items[i]);
    }
    assert_string_equal(text_string(&joined), expected);
    text_free(&joined);
    wire_excerpt_free(&excerpt);
    transcript_free(record);
}

static void lines_are_joined_across_reads_and_end_at_the_finding(void **state) {
    (void)state;
    transcript record = {0};
    sample_event(&record, EVENT_OPEN, 100, 0, "127.0.0.2");
    sample_event(&record, EVENT_RECEIVE, 101, 0, "wel");
    sample_event(&record, EVENT_SETTLED, 101, 0, "");
    sample_event(&record, EVENT_SEND, 102, 1, "\033[2J\n");
    sample_event(&record, EVENT_RECEIVE, 103, 0, "come\n");
    sample_event(&record, EVENT_RECEIVE, 104, 0, "later\n");
    assert_excerpt(&record, (finding){.time = 103 * COPROTO_MILLISECOND},
                   "        0.0 ms  alice opens from 127.0.0.2\n"
                   "        2.0 ms  #1    > \\x1b[2J\n"
                   "=>      3.0 ms  alice < welcome [cut over 2 reads: 3 + 5 bytes]\n");
}

static void writes_show_how_they_cut_and_joined_lines(void **state) {
    (void)state;
    transcript record = {0};
    sample_event(&record, EVENT_SEND, 0, 0, "one\ncaf\xc3");
    sample_event(&record, EVENT_SEND, 1, 0, "\xa9\n");
    for (int i = 0; i < 9; i++) {
        sample_event(&record, EVENT_SEND, 2, 0, "x");
    }
    assert_excerpt(
        &record, (finding){.time = 2 * COPROTO_MILLISECOND},
        "        0.0 ms  alice > one\n"
        "        1.0 ms  alice > caf\xc3\xa9 [same write as its last line] [cut over 2 writes: 4 + 2 bytes]\n"
        "=>      2.0 ms  alice > xxxxxxxxx [cut over 9 writes: 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + ... bytes] "
        "[no LF]\n");
}

static void the_quoted_line_of_a_read_is_marked(void **state) {
    (void)state;
    transcript record = {0};
    sample_event(&record, EVENT_RECEIVE, 0, 0, "first\nsecond\nthird\n");
    assert_excerpt(&record, (finding){.actual = "second"},
                   "        0.0 ms  alice < first\n"
                   "=>      0.0 ms  alice < second\n");
}

static void a_missing_packet_gets_a_line_of_its_own(void **state) {
    (void)state;
    transcript record = {0};
    sample_event(&record, EVENT_RECEIVE, 0, 0, "cut");
    sample_event(&record, EVENT_RELAY_CLOSE, 1, 0, "");
    assert_excerpt(&record, (finding){.time = 2 * COPROTO_SECOND, .overdue = true},
                   "        0.0 ms  alice < cut [no LF]\n"
                   "        1.0 ms  alice sees the relay close its end\n"
                   "=>   2000.0 ms  alice has waited in vain\n");
}

static void a_flood_is_cut_to_ten_short_lines(void **state) {
    (void)state;
    transcript record = {0};
    for (int i = 0; i < 50; i++) {
        char *line = string_printf("%70000d\n", i);
        sample_event(&record, EVENT_RECEIVE, 0, 0, line);
        free(line);
    }
    wire_steps steps = wire_steps_of(&record, &(finding){0});
    wire_excerpt excerpt = wire_excerpt_of(&steps);
    wire_steps_free(&steps);
    assert_int_equal(excerpt.count, 10);
    assert_contains(excerpt.items[9], " 49");
    assert_true(strlen(excerpt.items[9]) < 400);
    wire_excerpt_free(&excerpt);
    transcript_free(&record);
}

static void an_empty_transcript_has_no_lines(void **state) {
    (void)state;
    assert_excerpt(&(transcript){0}, (finding){.overdue = true}, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_joined_across_reads_and_end_at_the_finding),
        cmocka_unit_test(writes_show_how_they_cut_and_joined_lines),
        cmocka_unit_test(the_quoted_line_of_a_read_is_marked),
        cmocka_unit_test(a_missing_packet_gets_a_line_of_its_own),
        cmocka_unit_test(a_flood_is_cut_to_ten_short_lines),
        cmocka_unit_test(an_empty_transcript_has_no_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
