#include "report/github.h"

#include "report/finding_block.h"
#include "report/report.h"
#include "results/by_rule.h"
#include "support/clean_text.h"

#include <string.h>
#include <sys/random.h>

/* Each of `specials` is written as `format` has its code. */
static void write_escaped(FILE *out, const char *string, const char *specials, const char *format) {
    text clean = {0};
    text_add_clean(&clean, string);
    for (const char *next = text_string(&clean); *next != '\0'; next++) {
        fprintf(out, strchr(specials, *next) != NULL ? format : "%c", *next);
    }
    text_free(&clean);
}

static void annotate(FILE *out, bool is_error, const char *title, const char *file, uint64_t line,
                     const char *message) {
    fprintf(out, "::%s title=%s", is_error ? "error" : "warning", title);
    if (file != NULL) {
        fputs(",file=", out);
        write_escaped(out, file, "%\n:,", "%%%02X");
        fprintf(out, ",line=%llu", (unsigned long long)(line > 0 ? line : 1));
    }
    fputs("::", out);
    write_escaped(out, message, "%\n", "%%%02X");
    fputc('\n', out);
}

void report_annotated(FILE *out, const run_results *results, bool verbose) {
    unsigned long long token = 0;
    memory_require(getrandom(&token, sizeof token, 0) == sizeof token);
    fprintf(out, "::stop-commands::report%llx\n", token);
    report_terminal(out, results, verbose);
    fprintf(out, "::report%llx::\n", token);
    rule_standing standing = rule_standing_of(results);
    for (size_t i = 0; i < standing.breaches.count; i++) {
        const case_result *shown = standing.breaches.items[i].shown;
        const finding *found = standing.breaches.items[i].found;
        text message = {0};
        text_printf(&message, "%s\ncase: %s\nrerun: %s", found->message, shown->name, shown->rerun);
        if (!shown->is_known) {
            annotate(out, results->strict || coproto_rule_level(found->rule) == COPROTO_MUST,
                     coproto_rule_id(found->rule), shown->is_built_in ? NULL : shown->file, found->place,
                     message.bytes);
        }
        text_free(&message);
    }
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        const stale_entry *entry = &results->stale_entries.items[i];
        annotate(out, true, "Known failures", entry->file, entry->line, entry->message);
    }
    rule_standing_free(&standing);
}

/* Inside an HTML block, which only an empty line ends, Markdown means nothing. */
static void write_html_text(FILE *out, const char *string) {
    write_escaped(out, string, "<>&\n", "&#%d;");
}

static void write_breach(FILE *out, const breach *broken) {
    page block = {0};
    page_add_finding(&block, broken->shown, broken->found);
    fprintf(out, "<details><summary><b>%s</b> (%s%s), in %zu case%s: <code>",
            coproto_rule_id(broken->found->rule), coproto_level_name(coproto_rule_level(broken->found->rule)),
            broken->shown->is_known ? ", known" : "", broken->others.count + 1,
            broken->others.count > 0 ? "s" : "");
    write_html_text(out, broken->found->message);
    fputs("</code></summary><pre>", out);
    write_html_text(out, block.content.bytes);
    fputs("</pre></details>\n\n", out);
    text_free(&block.content);
}

void report_markdown(FILE *out, const run_results *results) {
    rule_standing standing = rule_standing_of(results);
    fprintf(out, "## relaycheck: %s\n\n<p><code>", verdict_in_words(run_results_verdict(results)));
    write_html_text(out, results->target);
    fprintf(out,
            "</code></p>\n\n| Passed | Warned | Failed | Skipped | Rules held | Broken | Untested |\n"
            "|---|---|---|---|---|---|---|\n| %zu | %zu | %zu | %zu | %zu | %zu | %zu |\n\n",
            run_results_count(results, VERDICT_PASS), run_results_count(results, VERDICT_WARN),
            run_results_count(results, VERDICT_FAIL), run_results_count(results, VERDICT_SKIP),
            rule_count(&standing.held), rule_count(&standing.broken), rule_count(&standing.untested));
    for (size_t i = 0; i < standing.breaches.count; i++) {
        write_breach(out, &standing.breaches.items[i]);
    }
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        fprintf(out, "<p>Known failures, line %u: <code>", results->stale_entries.items[i].line);
        write_html_text(out, results->stale_entries.items[i].message);
        fputs("</code></p>\n\n", out);
    }
    rule_standing_free(&standing);
}
