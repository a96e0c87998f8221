/* What every format must say, for every kind of results: causes, doubts, and what was not judged. */
#include "report/github/github.h"
#include "report/html/html.h"
#include "report/json/json.h"
#include "report/junit/junit.h"
#include "report/terminal/terminal.h"
#include "results/by_rule.h"
#include "sample.h"

static void terminal(FILE *out, const run_results *results) {
    report_terminal(out, results, false);
}

static void verbose_terminal(FILE *out, const run_results *results) {
    report_terminal(out, results, true);
}

static void annotations(FILE *out, const run_results *results) {
    report_annotations(out, results);
}

static void json(FILE *out, const run_results *results) {
    cJSON *tree = report_tree(results);
    char *compact = cJSON_PrintUnformatted(tree);
    fputs(compact, out);
    cJSON_free(compact);
    cJSON_Delete(tree);
}

static void html(FILE *out, const run_results *results) {
    cJSON *tree = report_tree(results);
    report_html(out, &(report_list){.items = &(named_report){"", tree}, .count = 1});
    cJSON_Delete(tree);
}

static const results_kind KINDS[] = {RESULTS_OF_SCENARIOS, RESULTS_OF_AUDIT, RESULTS_OF_EXPLORATION};

/* The parts, which end with NULL, come in this order. */
static void assert_says(void (*format)(FILE *, const run_results *), const run_results *results, ...) {
    char *report = sample_report(format, results);
    const char *rest = report;
    va_list parts;
    va_start(parts, results);
    for (const char *part; (part = va_arg(parts, const char *)) != NULL;
         rest = strstr(rest, part) + strlen(part)) {
        assert_contains(rest, part);
    }
    va_end(parts);
    free(report);
}

static void assert_lacks(void (*format)(FILE *, const run_results *), const run_results *results,
                         const char *part) {
    char *report = sample_report(format, results);
    assert_null(strstr(report, part));
    free(report);
}

static run_results results_of(results_kind kind) {
    run_results made = {.kind = kind,
                        .target = strdup("a target"),
                        .limits = coproto_limits_standard(),
                        .exercised = rule_set_of(COPROTO_FRM_7),
                        .capture = {.place_name = "packet", .packets[0][COPROTO_SESSION_READY] = 100}};
    rule_set_add(&made.exercised, COPROTO_SES_2);
    return made;
}

/* An audit has all findings in one case. */
static finding *add_finding(run_results *results, const char *case_name, coproto_rule rule) {
    if (results->kind != RESULTS_OF_AUDIT || results->cases.count == 0) {
        sample_case(results, case_name, VERDICT_PASS, rule);
    }
    results->capture.breaches[rule]++;
    return sample_finding(&results->cases.items[results->cases.count - 1], rule);
}

/* HST-4 could be behind the finding of WLD-1, which was made first; WLD-1 could not be behind HST-4's. */
static run_results cause_and_effect(results_kind kind) {
    run_results results = results_of(kind);
    rule_set_add(&add_finding(&results, "lost", COPROTO_WLD_1)->suspects, COPROTO_HST_4);
    add_finding(&results, "handover", COPROTO_HST_4);
    return results;
}

static void an_effect_follows_its_cause_under_its_own_rule(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        run_results results = cause_and_effect(KINDS[i]);
        assert_says(terminal, &results, "HST-4 (MUST", "  expected ", "\n  effect    WLD-1 (MUST",
                    "  verdict ", NULL);
        assert_lacks(terminal, &results, "\nWLD-1");
        assert_says(json, &results, "\"findings\":[{\"rule\":\"HST-4\"", "{\"rule\":\"WLD-1\"",
                    "\"effect_of\":\"HST-4\"", NULL);
        assert_lacks(json, &results, "\"effect_of\":\"WLD-1\"");
        assert_says(html, &results, "class=\"card\" id=\"r0-HST-4\"", "class=\"card effect\" id=\"r0-WLD-1\"",
                    "A likely effect of HST-4", NULL);
        run_results_free(&results);
    }
    run_results results = cause_and_effect(RESULTS_OF_SCENARIOS);
    assert_says(verbose_terminal, &results, "\nHST-4 (MUST)", "\nWLD-1 (MUST)", "likely the breach of HST-4",
                "relaycheck run lost", NULL);
    assert_says(report_junit, &results, "\"likely-cause\" value=\"HST-4\"", "<failure type=\"WLD-1\"",
                "likely the breach of HST-4", NULL);
    assert_says(report_markdown, &results, "<summary><b>HST-4</b>", "Likely effect: <b>WLD-1</b>", NULL);
    assert_says(annotations, &results, "::error title=HST-4", "::error title=WLD-1",
                "likely the breach of HST-4", NULL);
    run_results_free(&results);
}

static void a_new_effect_of_a_known_cause_is_shown_in_full(void **state) {
    (void)state;
    run_results results = cause_and_effect(RESULTS_OF_SCENARIOS);
    results.cases.items[1].is_known = true;
    assert_says(terminal, &results, "WLD-1 (MUST)", "likely the breach of HST-4", "relaycheck run lost",
                "FAIL", NULL);
    assert_lacks(terminal, &results, "HST-4 (MUST)");
    run_results_free(&results);
}

static void new_failures_come_before_known_ones_and_the_relay_before_clients(void **state) {
    (void)state;
    run_results run = results_of(RESULTS_OF_SCENARIOS);
    add_finding(&run, "known", COPROTO_HST_4);
    add_finding(&run, "new", COPROTO_TRN_7);
    run.cases.items[0].is_known = true;
    assert_says(json, &run, "\"findings\":[{\"rule\":\"TRN-7\"", "{\"rule\":\"HST-4\"", "\"scenarios\":[{",
                NULL);
    run_results_free(&run);

    run_results audit = results_of(RESULTS_OF_AUDIT);
    add_finding(&audit, "capture", COPROTO_CLN_1);
    add_finding(&audit, "capture", COPROTO_TRN_7);
    assert_says(terminal, &audit, "TRN-7 (SHOULD, by the relay)", "CLN-1 (MUST, by the client)",
                "relay     warn", "clients   fail", "FAIL", NULL);
    run_results_free(&audit);
}

static void add_doubt(run_results *results, const char *case_name, coproto_rule must) {
    finding *found = add_finding(results, case_name, COPROTO_SES_12);
    found->in_doubt = must;
    found->doubtful_place = 5;
}

static void a_must_in_doubt_is_named_at_the_finding_and_in_the_verdict(void **state) {
    (void)state;
    const char *at_finding = "INT-2, a MUST, is in doubt";
    const char *in_verdict = "a MUST is in doubt: INT-2";
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        run_results results = results_of(KINDS[i]);
        add_finding(&results, "plain", COPROTO_SES_12);
        add_doubt(&results, "doubtful", COPROTO_INT_2);
        assert_int_equal(run_results_verdict(&results), VERDICT_WARN);
        assert_says(terminal, &results, "SES-12 (SHOULD", at_finding, "  verdict ", in_verdict, NULL);
        assert_says(json, &results, "\"in_doubt\":[\"INT-2\"]", "\"in_doubt\":\"INT-2\",\"doubtful_line\":5",
                    NULL);
        assert_says(html, &results, in_verdict, "</header>", at_finding,
                    KINDS[i] == RESULTS_OF_AUDIT ? "at packet 5. An audit cannot tell which"
                                                 : "at line 5.</p>",
                    NULL);
        if (KINDS[i] == RESULTS_OF_SCENARIOS) {
            assert_says(report_junit, &results, in_verdict, "name=\"doubtful\"", at_finding, NULL);
            assert_says(report_markdown, &results, in_verdict, "<b>INT-2</b> in doubt", at_finding, NULL);
            assert_says(annotations, &results, "::warning title=SES-12", at_finding, NULL);
        }
        run_results_free(&results);
    }
}

static void a_must_in_doubt_is_not_held_and_a_broken_one_is_not_in_doubt(void **state) {
    (void)state;
    run_results results = results_of(RESULTS_OF_SCENARIOS);
    sample_case(&results, "passes", VERDICT_PASS, COPROTO_INT_2);
    add_doubt(&results, "one", COPROTO_INT_2);
    add_doubt(&results, "two", COPROTO_TRN_1);
    rule_standing standing = rule_standing_of(&results);
    assert_true(rule_set_has(&standing.untested, COPROTO_INT_2));
    assert_false(rule_set_has(&standing.held, COPROTO_INT_2));
    rule_standing_free(&standing);
    assert_says(terminal, &results, "INT-2, a MUST", "In two, TRN-1, a MUST",
                "MUSTs are in doubt: TRN-1, INT-2\n", NULL);
    assert_says(html, &results, "INT-2, a MUST", "In <code>two</code>, TRN-1, a MUST", NULL);

    add_finding(&results, "fails", COPROTO_TRN_1);
    assert_says(terminal, &results, "verdict   FAIL: ", "; a MUST is in doubt: INT-2\n", NULL);
    run_results_free(&results);
}

static void what_was_not_judged_is_counted_by_reason(void **state) {
    (void)state;
    const not_judged counts = {.packets = {[NOT_JUDGED_STALLED] = 12, [NOT_JUDGED_GAP] = 1}};
    const char *stalled = "12 packets, because a client had stopped reading";
    const char *gap = "1 packet, because the capture lacks bytes";
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        run_results results = results_of(KINDS[i]);
        case_result *only = sample_case(&results, "passes", VERDICT_PASS, COPROTO_SES_1);
        assert_lacks(terminal, &results, "judged");
        assert_lacks(terminal, &results, "doubt");
        assert_says(json, &results, "\"in_doubt\":[],\"not_judged\":[]", NULL);

        results.unjudged = only->unjudged = counts;
        assert_says(terminal, &results,
                    " 13 packets not judged: 12 stalled, 1 gap\n  verdict   PASS: ", NULL);
        assert_says(json, &results, "\"not_judged\":[{\"reason\":\"stalled\",\"packets\":12,",
                    "{\"reason\":\"gap\",\"packets\":1,", NULL);
        assert_says(html, &results, stalled, gap, "</header>", NULL);
        if (KINDS[i] == RESULTS_OF_SCENARIOS) {
            assert_says(json, &results, "\"scenarios\":[{", "\"not_judged\":[{\"reason\":\"stalled\"", NULL);
            assert_says(report_junit, &results, "\"not-judged\"", stalled, "\"not-judged\"", gap, NULL);
            assert_says(report_markdown, &results, stalled, gap, NULL);
        }
        run_results_free(&results);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_effect_follows_its_cause_under_its_own_rule),
        cmocka_unit_test(a_new_effect_of_a_known_cause_is_shown_in_full),
        cmocka_unit_test(new_failures_come_before_known_ones_and_the_relay_before_clients),
        cmocka_unit_test(a_must_in_doubt_is_named_at_the_finding_and_in_the_verdict),
        cmocka_unit_test(a_must_in_doubt_is_not_held_and_a_broken_one_is_not_in_doubt),
        cmocka_unit_test(what_was_not_judged_is_counted_by_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
