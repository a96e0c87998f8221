/* The summary of a job, in Markdown. */
#include "report/github/github.h"
#include "report/shared/finding_block.h"
#include "report/shared/markup.h"
#include "report/shared/verdict_basis.h"
#include "report/shared/wording.h"

#include <stdlib.h>

/* Inside an HTML block, which only an empty line ends, Markdown means nothing. */
static void write_html_text(FILE *out, const char *string) {
    write_escaped(out, string, "<>&\n", ESCAPE_AS_ENTITY);
}

static void write_headline(FILE *out, const breach *broken) {
    const finding *found = broken->occurrences.items[0].found;
    fprintf(out, "<b>%s</b> (%s%s), in %zu case%s", coproto_rule_id(broken->rule),
            coproto_level_name(coproto_rule_level(broken->rule)), broken->is_known ? ", known" : "",
            broken->occurrences.count, plural(broken->occurrences.count));
    if (found->in_doubt != COPROTO_RULE_NONE) {
        fprintf(out, ", with the MUST <b>%s</b> in doubt", coproto_rule_id(found->in_doubt));
    }
    fputs(": <code>", out);
    write_html_text(out, found->message);
    fputs("</code>", out);
}

/* An effect is set in, under its cause. */
static void write_breach(FILE *out, const run_results *results, const breach *broken) {
    bool is_effect = broken->effect_of != COPROTO_RULE_NONE;
    page block = {0};
    page_add_breach(&block, results, broken, false);
    fputs(is_effect ? "<blockquote><details><summary>Likely effect: " : "<details><summary>", out);
    write_headline(out, broken);
    fputs("</summary><pre>", out);
    write_html_text(out, block.content.bytes);
    fprintf(out, "</pre></details>%s\n\n", is_effect ? "</blockquote>" : "");
    text_free(&block.content);
}

static void write_not_judged(FILE *out, const not_judged *counts) {
    for (not_judged_reason reason = 0; reason < NOT_JUDGED_REASONS; reason++) {
        if (counts->packets[reason] > 0) {
            char *words = not_judged_in_words(counts->packets[reason], not_judged_text(reason));
            markup(out, "<p>Not judged: %s.</p>\n\n", words);
            free(words);
        }
    }
}

void report_markdown(FILE *out, const run_results *results) {
    rule_standing standing = rule_standing_of(results);
    char *words = verdict_line(results, &standing);
    fprintf(out, "## relaycheck: %s\n\n<p><code>", words);
    free(words);
    write_html_text(out, results->target);
    fprintf(out,
            "</code></p>\n\n| Passed | Warned | Failed | Skipped | Rules held | Broken | Untested |\n"
            "|---|---|---|---|---|---|---|\n| %zu | %zu | %zu | %zu | %zu | %zu | %zu |\n\n",
            run_results_count(results, VERDICT_PASS), run_results_count(results, VERDICT_WARN),
            run_results_count(results, VERDICT_FAIL), run_results_count(results, VERDICT_SKIP),
            rule_count(&standing.held), rule_count(&standing.broken), rule_count(&standing.untested));
    write_not_judged(out, &results->unjudged);
    for (size_t i = 0; i < standing.breaches.count; i++) {
        write_breach(out, results, &standing.breaches.items[i]);
    }
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        fprintf(out, "<p>Known failures, line %u: <code>", results->stale_entries.items[i].line);
        write_html_text(out, results->stale_entries.items[i].message);
        fputs("</code></p>\n\n", out);
    }
    rule_standing_free(&standing);
}
