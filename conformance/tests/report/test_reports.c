#include "report/json/json.h"
#include "report/junit/junit.h"
#include "report/terminal/progress.h"
#include "report/terminal/terminal.h"
#include "results/by_rule.h"
#include "sample.h"

#include <cjson/cJSON.h>

static void report_brief(FILE *out, const run_results *results) {
    report_terminal(out, results, false);
}

static void each_rule_is_held_broken_or_untested(void **state) {
    (void)state;
    run_results results = sample_run();
    rule_standing standing = rule_standing_of(&results);
    assert_int_equal(standing.breaches.count, 2);
    assert_int_equal(standing.breaches.items[0].rule, COPROTO_HST_4);
    assert_string_equal(standing.breaches.items[0].occurrences.items[0].in->name, "two/fails");
    assert_int_equal(standing.breaches.items[0].occurrences.count, 2);
    assert_int_equal(rule_count(&standing.held), 2);
    assert_true(rule_set_has(&standing.held, COPROTO_TRN_1));
    assert_true(rule_set_has(&standing.untested, COPROTO_WLD_1));
    assert_true(rule_set_has(&standing.untested, COPROTO_SES_6));
    assert_false(rule_set_has(&standing.untested, COPROTO_CLN_1));
    rule_standing_free(&standing);
    run_results_free(&results);
}

static void a_warning_fails_only_a_strict_run(void **state) {
    (void)state;
    run_results results = {0};
    sample_case(&results, "skips", VERDICT_SKIP, COPROTO_SES_6);
    assert_int_equal(run_results_verdict(&results), VERDICT_SKIP);
    sample_case(&results, "passes", VERDICT_PASS, COPROTO_SES_1);
    assert_int_equal(run_results_verdict(&results), VERDICT_PASS);
    sample_finding(sample_case(&results, "warns", VERDICT_WARN, COPROTO_TRN_7), COPROTO_TRN_7);
    assert_int_equal(run_results_verdict(&results), VERDICT_WARN);
    results.strict = true;
    assert_int_equal(run_results_verdict(&results), VERDICT_FAIL);
    run_results_free(&results);
}

static void the_terminal_shows_each_broken_rule_once(void **state) {
    (void)state;
    run_results results = sample_run();
    results.limits.idle_timeout = 5 * COPROTO_SECOND;
    results.cases.items[2].relay_output = strdup("one\n\033two\n");
    char *report = sample_report(report_brief, &results);
    assert_ptr_equal(strstr(report, "HST-4 (MUST) it went wrong\n"), report);
    assert_contains(report, "  case      two/fails: A title\n"
                            "  at        two/fails.session:7\n"
                            "  expected  {\"a\":1}\n"
                            "  actual    {\"a\":2}\n"
                            "  wire      =>      0.0 ms  alice < {\"a\":2}\n"
                            "  output    one\n"
                            "            \\x1btwo\n"
                            "  rerun     relaycheck run two/fails\n"
                            "            also in 1 more case: two/again\n\nTRN-7 (SHOULD)");
    assert_contains(report, "no capacity (2 cases: full/a, full/b)\n"
                            "  limits    not the standard ones: idle-timeout 5 s (for 60)\n");
    assert_contains(report, "2 held, 2 broken (TRN-7 HST-4)");
    assert_contains(report, "1 passed, 1 warned, 2 failed, 2 skipped");
    assert_null(strchr(report, '\033'));
    free(report);
    run_results_free(&results);
}

static void json_groups_findings_by_rule(void **state) {
    (void)state;
    run_results results = sample_run();
    LIST_ADD(results.notes, strdup("\xff"));
    cJSON *parsed = report_tree(&results);
    char *compact = cJSON_PrintUnformatted(parsed);
    assert_non_null(compact);
    assert_contains(compact, "\"verdict\":\"fail\",\"strict\":false");
    assert_contains(compact, "\"max-players\":null,\"standard\":true");
    assert_contains(compact, "\"findings\":[{\"rule\":\"HST-4\",\"level\":\"MUST\"");
    assert_contains(compact, "\"suspects\":[\"HST-4\"]");
    assert_contains(compact, "\"scenarios\":[\"two/fails\",\"two/again\"]");
    assert_contains(compact, "\"reason\":\"no capacity\"");
    assert_contains(compact, "\"notes\":[\"\\\\xff\"]");
    cJSON_free(compact);
    cJSON_Delete(parsed);
    run_results_free(&results);
}

static void junit_escapes_markup_and_fails_warnings_if_strict(void **state) {
    (void)state;
    run_results results = sample_run();
    sample_case(&results, "<\"&\xff>", VERDICT_PASS, COPROTO_SES_1);
    char *lenient = sample_report(report_junit, &results);
    results.strict = true;
    char *strict = sample_report(report_junit, &results);
    assert_contains(lenient, " name=\"&#60;&#34;&#38;\\xff&#62;\"");
    assert_contains(lenient, "tests=\"7\" failures=\"2\" errors=\"0\" skipped=\"2\"");
    assert_contains(lenient, "<system-out>TRN-7");
    assert_contains(strict, "failures=\"3\"");
    assert_contains(strict, "<failure type=\"TRN-7\"");
    free(lenient);
    free(strict);
    run_results_free(&results);
}

static void report_some_progress(FILE *out, const run_results *results) {
    (void)results;
    const coproto_time second = COPROTO_SECOND;
    report_progress(out, &(run_progress){0, 9, true, 0, AWAITS_START, "", 3 * second, 0, {0}});
    report_progress(
        out, &(run_progress){1, 9, false, 200 * second, AWAITS_ATTEMPTS, "a", second, 12 * second, {0}});
    report_progress(
        out, &(run_progress){2, 9, false, 41 * second, AWAITS_CASE, "a", 20 * second, 60 * second, {0}});
    report_progress(out, &(run_progress){8, 9, false, 0, AWAITS_REPETITION, "\033", 4 * second, 0, {0}});
    report_progress(out, NULL);
}

static void progress_says_what_is_awaited_and_how_long_is_left(void **state) {
    (void)state;
    char *log = sample_report(report_some_progress, NULL);
    assert_string_equal(log,
                        "measuring the relay; waiting for the relay to listen (3 s so far)\n"
                        "1/9 done, about 4 min left; waiting 11 s for the connection limit of one address\n"
                        "2/9 done, about 45 s left; playing a timed case for 40 s more: a\n"
                        "8/9 done; confirming for 4 s so far: \\x1b\n");
    free(log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_is_held_broken_or_untested),
        cmocka_unit_test(a_warning_fails_only_a_strict_run),
        cmocka_unit_test(the_terminal_shows_each_broken_rule_once),
        cmocka_unit_test(json_groups_findings_by_rule),
        cmocka_unit_test(junit_escapes_markup_and_fails_warnings_if_strict),
        cmocka_unit_test(progress_says_what_is_awaited_and_how_long_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
