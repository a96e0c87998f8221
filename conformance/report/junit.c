#include "report/finding_block.h"
#include "report/limit_table.h"
#include "report/markup.h"
#include "report/report.h"

#include <string.h>

static void write_attribute(FILE *out, const char *name, const char *value) {
    markup(out, " %s=\"%s\"", name, value);
}

static void write_property(FILE *out, const char *name, const char *value) {
    fprintf(out, "      <property name=\"%s\"", name);
    write_attribute(out, "value", value);
    fputs("/>\n", out);
}

static void write_findings(FILE *out, const case_result *result) {
    page blocks = {0};
    for (size_t i = 0; i < result->findings.count; i++) {
        page_add_finding(&blocks, result, &result->findings.items[i]);
    }
    markup(out, "%s", text_string(&blocks.content));
    text_free(&blocks.content);
}

static const finding *weightiest_finding(const finding_list *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        if (coproto_rule_level(findings->items[i].rule) == COPROTO_MUST) {
            return &findings->items[i];
        }
    }
    return findings->count > 0 ? findings->items : NULL;
}

static void write_failure(FILE *out, const case_result *result) {
    const finding *found = weightiest_finding(&result->findings);
    fputs("<failure", out);
    if (found != NULL) {
        write_attribute(out, "type", coproto_rule_id(found->rule));
        write_attribute(out, "message", found->message);
    }
    fputc('>', out);
    write_findings(out, result);
    fputs("</failure>", out);
}

static void write_case(FILE *out, const case_result *result, bool strict) {
    /* Viewers group by class, so the topic serves as one. */
    text topic = {0};
    text_printf(&topic, "relaycheck.%.*s", (int)strcspn(result->name, "/"), result->name);
    fputs("    <testcase", out);
    write_attribute(out, "classname", text_string(&topic));
    write_attribute(out, "name", result->name);
    write_attribute(out, "file", result->file);
    fprintf(out, " time=\"%.3f\">", report_seconds(result->duration));
    text_free(&topic);

    if (result->is_known) {
        fputs("<skipped message=\"a known failure\"/>", out);
    } else if (case_result_breaks(result, strict)) {
        write_failure(out, result);
    } else if (result->outcome == VERDICT_WARN) {
        fputs("<system-out>", out);
        write_findings(out, result);
        fputs("</system-out>", out);
    } else if (result->outcome == VERDICT_SKIP) {
        fputs("<skipped", out);
        write_attribute(out, "message", result->skip_reason);
        fputs("/>", out);
    }
    fputs("</testcase>\n", out);
}

static void write_properties(FILE *out, const run_results *results) {
    limit_table limits = limit_table_of(&results->limits);
    fputs("    <properties>\n", out);
    write_property(out, "target", results->target);
    write_property(out, "standard-limits", limit_table_is_standard(&limits) ? "true" : "false");
    for (size_t i = 0; i < results->notes.count; i++) {
        write_property(out, "note", results->notes.items[i]);
    }
    fputs("    </properties>\n", out);
}

void report_junit(FILE *out, const run_results *results) {
    size_t failures = results->stale_entries.count;
    size_t skipped = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *result = &results->cases.items[i];
        failures += case_result_breaks(result, results->strict) && !result->is_known;
        skipped += result->outcome == VERDICT_SKIP || result->is_known;
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
    fprintf(out,
            "  <testsuite name=\"relaycheck\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\""
            " time=\"%.3f\">\n",
            results->cases.count + results->stale_entries.count, failures, skipped,
            report_seconds(results->duration));
    write_properties(out, results);
    for (size_t i = 0; i < results->cases.count; i++) {
        write_case(out, &results->cases.items[i], results->strict);
    }
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        const stale_entry *entry = &results->stale_entries.items[i];
        fprintf(out, "    <testcase classname=\"relaycheck.known-failures\" name=\"line %u\"><failure",
                entry->line);
        write_attribute(out, "message", entry->message);
        fputs("/></testcase>\n", out);
    }
    fputs("  </testsuite>\n</testsuites>\n", out);
}
