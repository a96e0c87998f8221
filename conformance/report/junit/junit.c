#include "report/junit/junit.h"

#include "report/shared/finding_block.h"
#include "report/shared/limit_table.h"
#include "report/shared/markup.h"
#include "report/shared/verdict_basis.h"
#include "report/shared/wording.h"

#include <stdlib.h>
#include <string.h>

static void write_attribute(FILE *out, const char *name, const char *value) {
    markup(out, " %s=\"%s\"", name, value);
}

static void write_property(FILE *out, const char *name, const char *value) {
    fprintf(out, "      <property name=\"%s\"", name);
    write_attribute(out, "value", value);
    fputs("/>\n", out);
}

/* In the order of the whole run, so that a cause comes before its effects. */
static void write_findings(FILE *out, const run_results *results, const rule_standing *standing,
                           const case_result *result) {
    page blocks = {0};
    for (size_t i = 0; i < standing->breaches.count; i++) {
        const breach *broken = &standing->breaches.items[i];
        const finding *found = finding_list_under(&result->findings, broken->rule);
        if (found != NULL) {
            page_add_finding(&blocks, results, broken, (occurrence){result, found});
        }
    }
    markup(out, "%s", text_string(&blocks.content));
    text_free(&blocks.content);
}

static void start_failure(FILE *out, const case_result *result) {
    const finding *must = finding_list_first_must(&result->findings);
    const finding *found = must != NULL ? must : &result->findings.items[0];
    markup(out, "<failure type=\"%s\" message=\"%s\">", coproto_rule_id(found->rule), found->message);
}

static void write_case(FILE *out, const run_results *results, const rule_standing *standing,
                       const case_result *result) {
    /* Viewers group by class, so the topic serves as one. */
    text topic = {0};
    text_printf(&topic, "relaycheck.%.*s", (int)strcspn(result->name, "/"), result->name);
    fputs("    <testcase", out);
    write_attribute(out, "classname", text_string(&topic));
    write_attribute(out, "name", result->name);
    write_attribute(out, "file", result->file);
    fprintf(out, " time=\"%.3f\">", in_seconds(result->duration));
    text_free(&topic);

    if (result->is_known) {
        fputs("<skipped message=\"a known failure\"/>", out);
    } else if (case_result_breaks(result, results->strict)) {
        start_failure(out, result);
        write_findings(out, results, standing, result);
        fputs("</failure>", out);
    } else if (result->outcome == VERDICT_WARN) {
        fputs("<system-out>", out);
        write_findings(out, results, standing, result);
        fputs("</system-out>", out);
    } else if (result->outcome == VERDICT_SKIP) {
        fputs("<skipped", out);
        write_attribute(out, "message", result->skip_reason);
        fputs("/>", out);
    }
    fputs("</testcase>\n", out);
}

static void write_properties(FILE *out, const run_results *results, const rule_standing *standing) {
    limit_table limits = limit_table_of(&results->limits);
    fputs("    <properties>\n", out);
    write_property(out, "target", results->target);
    write_property(out, "standard-limits", limit_table_is_standard(&limits) ? "true" : "false");
    for (size_t i = 0; i < results->notes.count; i++) {
        write_property(out, "note", results->notes.items[i]);
    }
    if (standing->breaches.count > 0) {
        write_property(out, "likely-cause", coproto_rule_id(standing->breaches.items[0].rule));
    }
    for (not_judged_reason reason = 0; reason < NOT_JUDGED_REASONS; reason++) {
        if (results->unjudged.packets[reason] > 0) {
            char *words = not_judged_in_words(results->unjudged.packets[reason], not_judged_text(reason));
            write_property(out, "not-judged", words);
            free(words);
        }
    }
    char *words = verdict_line(results, standing);
    write_property(out, "verdict", words);
    free(words);
    fputs("    </properties>\n", out);
}

/* Viewers go by the cases alone, so a run that no case fails needs one more to show that it is no pass. */
static void write_shortfall(FILE *out, const run_results *results, const rule_standing *standing) {
    char *words = verdict_line(results, standing);
    markup(out, "    <testcase classname=\"relaycheck\" name=\"verdict\"><%s message=\"%s\"/></testcase>\n",
           run_results_verdict(results) == VERDICT_FAIL ? "failure" : "error", words);
    free(words);
}

void report_junit(FILE *out, const run_results *results) {
    conclusion reached = conclusion_of(results);
    bool falls_short = reached.shortfall != NULL;
    size_t failures = results->stale_entries.count + (falls_short && reached.outcome == VERDICT_FAIL);
    size_t skipped = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *result = &results->cases.items[i];
        failures += case_result_breaks(result, results->strict) && !result->is_known;
        skipped += result->is_known ||
                   (result->outcome == VERDICT_SKIP && !case_result_breaks(result, results->strict));
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
    fprintf(out,
            "  <testsuite name=\"relaycheck\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" skipped=\"%zu\""
            " time=\"%.3f\">\n",
            results->cases.count + results->stale_entries.count + falls_short, failures,
            reached.outcome == VERDICT_SKIP, skipped, in_seconds(results->duration));
    rule_standing standing = rule_standing_of(results);
    write_properties(out, results, &standing);
    for (size_t i = 0; i < results->cases.count; i++) {
        write_case(out, results, &standing, &results->cases.items[i]);
    }
    if (falls_short) {
        write_shortfall(out, results, &standing);
    }
    rule_standing_free(&standing);
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        const stale_entry *entry = &results->stale_entries.items[i];
        fprintf(out, "    <testcase classname=\"relaycheck.known-failures\" name=\"line %u\"><failure",
                entry->line);
        write_attribute(out, "message", entry->message);
        fputs("/></testcase>\n", out);
    }
    fputs("  </testsuite>\n</testsuites>\n", out);
}
