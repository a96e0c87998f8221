#include "sample.h"

void sample_event(transcript *record, event_kind kind, int milliseconds, uint32_t connection,
                  const char *bytes) {
    transcript_add(record, &(event){.kind = kind,
                                    .time = milliseconds * COPROTO_MILLISECOND,
                                    .connection = connection,
                                    .bytes = bytes,
                                    .length = strlen(bytes)});
}

case_result *sample_case(run_results *results, const char *name, verdict outcome, coproto_rule about) {
    case_result result = {.name = strdup(name),
                          .title = strdup("A title"),
                          .file = string_printf("%s.session", name),
                          .rerun = string_printf("relaycheck run %s", name),
                          .outcome = outcome,
                          .skip_reason = outcome == VERDICT_SKIP ? strdup("no capacity") : NULL};
    rule_set_add(&result.aim.rules, about);
    LIST_ADD(results->cases, result);
    return &results->cases.items[results->cases.count - 1];
}

finding *sample_finding(case_result *result, coproto_rule rule) {
    finding found = {.rule = rule,
                     .message = "it went wrong",
                     .expected = "{\"a\":1}",
                     .actual = "{\"a\":2}",
                     .time = COPROTO_MILLISECOND,
                     .place = 7};
    transcript record = {0};
    transcript_set_name(&record, 0, "alice");
    sample_event(&record, EVENT_RECEIVE, 1, 0, "{\"a\":2}\n");
    finding *added = case_result_add_finding(result, &found, wire_steps_of(&record, &found));
    transcript_free(&record);
    return added;
}

run_results sample_run(void) {
    run_results results = {.target = strdup("a relay"), .limits = coproto_limits_standard()};
    sample_case(&results, "one/passes", VERDICT_PASS, COPROTO_SES_1);
    sample_finding(sample_case(&results, "one/warns", VERDICT_WARN, COPROTO_TRN_1), COPROTO_TRN_7);
    sample_finding(sample_case(&results, "two/fails", VERDICT_FAIL, COPROTO_HST_4), COPROTO_HST_4);
    sample_finding(sample_case(&results, "two/again", VERDICT_FAIL, COPROTO_WLD_1), COPROTO_HST_4);
    sample_case(&results, "full/a", VERDICT_SKIP, COPROTO_SES_6);
    sample_case(&results, "full/b", VERDICT_SKIP, COPROTO_SES_6);
    return results;
}

char *sample_report(void (*report)(FILE *, const run_results *), const run_results *results) {
    FILE *out = tmpfile();
    assert_non_null(out);
    report(out, results);
    size_t length = (size_t)ftell(out);
    char *written = memory_new(length + 1);
    rewind(out);
    assert_int_equal(fread(written, 1, length, out), length);
    fclose(out);
    return written;
}
