#include "script/script.h"

#include "script/steps.h"
#include "suite/generated.h"
#include "suite/select.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static scenario_list read_under(const char *source, uint32_t capacity) {
    coproto_limits limits = coproto_limits_standard();
    limits.max_players = capacity;
    scenario_list list = {0};
    text error = {0};
    script_read_text("dir/t.session", source, strlen(source), &limits, &list, &error);
    assert_string_equal(text_string(&error), "");
    return list;
}

static void assert_error(bool read, text *error, const char *start) {
    if (read || strncmp(text_string(error), start, strlen(start)) != 0) {
        fail_msg("wanted \"%s...\", got \"%s\"", start, text_string(error));
    }
    text_free(error);
}

static void assert_mistake(const char *source, size_t length, const char *start) {
    coproto_limits limits = coproto_limits_standard();
    scenario_list list = {0};
    text error = {0};
    assert_error(script_read_text("t", source, length, &limits, &list, &error), &error, start);
    assert_int_equal(list.count, 0);
    scenario_list_free(&list);
}

static void mistakes_give_line_and_cause(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"", "t:1: the scenario has no steps"},
        {"join a\nscenario b\ntitle x", "t:2: the scenario has no steps"},
        {"jion a", "t:1: `jion` is no word"},
        {"join a\n\n# note\nb > x", "t:4: `b` is no word"},
        {"join a\na", "t:2: the line does not say"},
        {"join a\nclose a", "t:2: `close` comes after"},
        {"join a\na close now", "t:2: unexpected `now`"},
        {"join a\nopen a", "t:2: `a` already names"},
        {"join p2 p[3]", "t:1: `p2` already names"},
        {"join p[3]\np4 close", "t:2: `p4` is no word"},
        {"join Alice", "t:1: `Alice` is no client name"},
        {"join host", "t:1: `host` is a word"},
        {"join a from", "t:1: `join` needs a label"},
        {"rules XYZ-1", "t:1: unknown rule `XYZ-1`"},
        {"join a\n[TRN-1] a > x", "t:2: `[ID]` goes only"},
        {"join a\na closed", "t:2: this expectation needs a rule"},
        {"join a\na > $b", "t:2: unknown variable `$b`"},
        {"join a[2]\na > $a", "t:2: `$a` is a group"},
        {"join a\na > $i", "t:2: `$i` has a value only"},
        {"join a\na > $k", "t:2: `$k` has a value only"},
        {"join a\na > 5$", "t:2: a lone `$`"},
        {"join a\na > $(hex 0)", "t:2: `$(hex ...)` takes pairs"},
        {"join a\na > $(times 9000000 ab)", "t:2: the text is longer"},
        {"join a\na > $(times 2 $(times 2 a))", "t:2: `times` and `pad` cannot"},
        {"join a\na > abc$(pad 2)", "t:2: the text is already longer"},
        {"join a\na < {\"type\":", "t:2: a pattern is a JSON object"},
        {"join a\na < $sent", "t:2: `$sent` comes before"},
        {"join a\nsort x y = a", "t:2: there are more names"},
        {"together\nwait-until 1s\nend", "t:2: `wait-until` cannot stand inside a block"},
        {"wait 1/0", "t:1: bad expression"},
        {"wait 5m", "t:1: bad expression"},
        {"wait -1", "t:1: `-1` is not a duration"},
        {"wait soon", "t:1: unknown limit `soon`"},
        {"require 1 == 1 else", "t:1: `else` needs the reason"},
        {"require 1 = 1", "t:1: `=` is none of"},
        {"join a\ntogether\na close", "t:2: this block has no `end`"},
        {"end", "t:1: `end` has no"},
        {"repeat 2000\nrepeat 2000\nwait 0", "t:3: the scenario would play more"},
        {"scenario x\njoin a\nscenario x\njoin a", "t:3: there is already a scenario named t/x"},
        {"case x\ncase x\njoin a", "t:2: there is already"},
        {"case x v='1\njoin a", "t:1: the value of `v` has no closing quote"},
        {"case x v=soon\nwait $v", "t:2: unknown limit"},
        {"vectors none.vectors accept", "t:1: none.vectors: No such file"},
        {"\xff\xfej", "t:1: the file is in UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_mistake(CASES[i][0], strlen(CASES[i][0]), CASES[i][1]);
    }
    assert_mistake("join a\n\0", 8, "t:2: a NUL byte");
}

static void unreadable_files_are_explained(void **state) {
    (void)state;
    coproto_limits limits = coproto_limits_standard();
    scenario_list list = {0};
    text error = {0};
    assert_error(script_read_file("/", &limits, &list, &error), &error, "/: this is a folder");
    assert_error(script_read_file("/dev/zero", &limits, &list, &error), &error,
                 "/dev/zero: the file is larger");
}

static void a_scenario_is_summed_up(void **state) {
    (void)state;
    scenario_list list = read_under("\xef\xbb\xbftitle\tOne\r\nrules WLD-1 TRN-1\r\n\r\nfresh\r\n"
                                    "join a crowd[capacity-1] from home\r\n"
                                    "repeat 3 every 2s\r\n a > {\"type\":\"worldState\"}\r\nend\r\n"
                                    "wait 500ms\r\na closed within idle/2",
                                    4);
    const scenario *read = &list.items[0];
    assert_string_equal(read->name, "dir/t");
    assert_string_equal(read->title, "One");
    assert_int_equal(read->first_rule, COPROTO_WLD_1);
    assert_true(read->wants_fresh_relay && read->needs_capacity && read->all_from_named);
    assert_int_equal(read->connections, 4);
    assert_int_equal(read->named_addresses, 1);
    assert_int_equal(read->waiting, 34500 * COPROTO_MILLISECOND);
    assert_int_equal(read->types_sent, 4);
    scenario_list_free(&list);
}

static void cases_are_put_in_by_whole_key(void **state) {
    (void)state;
    scenario_list list = read_under("scenario s\ntitle With $v\nrules TRN-1\n"
                                    "case one TRN-3 v='a b' vv=$n more=\n"
                                    "join a\n$more\na > $v ${v}x $vv $$v\n",
                                    0);
    assert_string_equal(list.items[0].name, "dir/t/s/one");
    assert_string_equal(list.items[0].title, "With a b");
    assert_int_equal(list.items[0].first_rule, COPROTO_TRN_3);
    assert_int_equal(list.items[0].case_line, 4);
    assert_string_equal(list.items[0].body->steps.items[1].text, "a b a bx $n $$v");
    scenario_list_free(&list);
}

static void small_limits_are_no_mistake(void **state) {
    (void)state;
    scenario_list list = read_under("join crowd[capacity-3]", 2);
    assert_non_null(list.items[0].body->misfit);
    scenario_list_free(&list);
}

static size_t count_selected(char *first, char *second) {
    char *selectors[] = {first, second};
    coproto_limits limits = coproto_limits_standard();
    scenario_list list = {0};
    text error = {0};
    bool picked = suite_select(selectors, second != NULL ? 2 : 1, &limits, &list, &error);
    size_t count = list.count;
    assert_int_equal(picked, count > 0);
    scenario_list_free(&list);
    text_free(&error);
    return count;
}

static void selectors_pick_each_scenario_once(void **state) {
    (void)state;
    size_t in_topic = count_selected("combat", NULL);
    assert_int_equal(count_selected("basics/1-handshake", "combat"), in_topic + 1);
    assert_int_equal(count_selected("hst-4", "basics/1-handshake"), count_selected("HST-4", NULL) + 1);
    assert_int_equal(count_selected("comb*", "combat/"), in_topic);
    assert_int_equal(count_selected("comb", NULL), 0);
    assert_int_equal(count_selected(PROJECT_ROOT "/conformance/sessions/authority", NULL),
                     count_selected("authority", NULL));
}

static void an_outline_says_what_the_steps_bear_out(void **state) {
    (void)state;
    coproto_limits limits = coproto_limits_standard();
    limits.max_players = 16;
    for (unsigned number = 0; number < kinds_count(); number++) {
        scenario outline = generated_outline(number);
        scenario_list filled = {0};
        text error = {0};
        LIST_ADD(filled, generated_outline(number));
        assert_true(generated_fill_in(&filled, &limits, &error));
        assert_non_null(filled.items[0].body);
        assert_string_equal(filled.items[0].name, outline.name);
        assert_int_equal(filled.items[0].first_rule, outline.first_rule);
        assert_memory_equal(&filled.items[0].rules, &outline.rules, sizeof outline.rules);
        if ((filled.items[0].waiting >= SCENARIO_SLOW) != (outline.waiting >= SCENARIO_SLOW)) {
            fail_msg("%s is wrong about being slow", outline.name);
        }
        scenario_list_free(&filled);
        scenario_free(&outline);
    }
}

static void built_in_scenarios_have_titles_and_rules(void **state) {
    (void)state;
    coproto_limits limits = coproto_limits_standard();
    scenario_list list = {0};
    text error = {0};
    script_read_built_in(&limits, &list, &error);
    assert_string_equal(text_string(&error), "");
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i].title[0] == '\0' || list.items[i].first_rule == COPROTO_RULE_NONE) {
            fail_msg("%s lacks a title or a rule", list.items[i].name);
        }
    }
    scenario_list_free(&list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_give_line_and_cause),
        cmocka_unit_test(unreadable_files_are_explained),
        cmocka_unit_test(a_scenario_is_summed_up),
        cmocka_unit_test(cases_are_put_in_by_whole_key),
        cmocka_unit_test(small_limits_are_no_mistake),
        cmocka_unit_test(selectors_pick_each_scenario_once),
        cmocka_unit_test(an_outline_says_what_the_steps_bear_out),
        cmocka_unit_test(built_in_scenarios_have_titles_and_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
