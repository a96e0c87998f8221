/* Workflow commands, which GitHub shows beside a job's log. */
#include "report/github/github.h"
#include "report/shared/finding_block.h"
#include "report/shared/markup.h"
#include "report/terminal/terminal.h"

#include <sys/random.h>

static void annotate(FILE *out, bool is_error, const char *title, const char *file, uint64_t line,
                     const char *message) {
    fprintf(out, "::%s title=%s", is_error ? "error" : "warning", title);
    if (file != NULL) {
        fputs(",file=", out);
        write_escaped(out, file, "%\n:,", ESCAPE_WITH_PERCENT);
        fprintf(out, ",line=%llu", (unsigned long long)(line > 0 ? line : 1));
    }
    fputs("::", out);
    write_escaped(out, message, "%\n", ESCAPE_WITH_PERCENT);
    fputc('\n', out);
}

static void annotate_breach(FILE *out, const run_results *results, const breach *broken) {
    occurrence shown = broken->occurrences.items[0];
    page message = {0};
    page_printf(&message, INK_PLAIN, "%s\n", shown.found->message);
    page_add_doubts(&message, results, broken);
    if (broken->effect_of != COPROTO_RULE_NONE) {
        page_printf(&message, INK_PLAIN, "cause: likely the breach of %s\n",
                    coproto_rule_id(broken->effect_of));
    }
    page_printf(&message, INK_PLAIN, "case: %s\nrerun: %s", shown.in->name, shown.in->rerun);
    annotate(out, results->strict || coproto_rule_level(broken->rule) == COPROTO_MUST,
             coproto_rule_id(broken->rule), shown.in->is_built_in ? NULL : shown.in->file, shown.found->place,
             message.content.bytes);
    text_free(&message.content);
}

void report_annotated(FILE *out, const run_results *results, bool verbose) {
    unsigned long long token = 0;
    memory_require(getrandom(&token, sizeof token, 0) == sizeof token);
    fprintf(out, "::stop-commands::report%llx\n", token);
    report_terminal(out, results, verbose);
    fprintf(out, "::report%llx::\n", token);
    rule_standing standing = rule_standing_of(results);
    for (size_t i = 0; i < standing.breaches.count; i++) {
        if (!standing.breaches.items[i].is_known) {
            annotate_breach(out, results, &standing.breaches.items[i]);
        }
    }
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        const stale_entry *entry = &results->stale_entries.items[i];
        annotate(out, true, "Known failures", entry->file, entry->line, entry->message);
    }
    rule_standing_free(&standing);
}
