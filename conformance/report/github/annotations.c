/* Workflow commands, which GitHub shows beside a job's log. */
#include "report/github/github.h"
#include "report/shared/finding_block.h"
#include "report/shared/markup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { MOST_OF_A_LEVEL = 10 };

typedef struct {
    const char *title, *file;
    uint64_t line;
    char *message;
} annotation;

typedef LIST(annotation) annotation_list;

static void annotate(FILE *out, const char *level, annotation note) {
    fprintf(out, "::%s title=%s", level, note.title);
    if (note.file != NULL) {
        fputs(",file=", out);
        write_escaped(out, note.file, "%\n:,", ESCAPE_WITH_PERCENT);
        fprintf(out, ",line=%llu", (unsigned long long)(note.line > 0 ? note.line : 1));
    }
    fputs("::", out);
    write_escaped(out, note.message, "%\n", ESCAPE_WITH_PERCENT);
    fputc('\n', out);
}

/* Frees the list. */
static void annotate_level(FILE *out, const char *level, annotation_list *all) {
    size_t shown = all->count > MOST_OF_A_LEVEL ? MOST_OF_A_LEVEL - 1 : all->count;
    text rest = {0};
    text_printf(&rest, "%zu more %ss are left out, since GitHub keeps only ten. The log has them all: ",
                all->count - shown, level);
    for (size_t i = 0; i < all->count; i++) {
        if (i < shown) {
            annotate(out, level, all->items[i]);
        } else if (i == shown || strcmp(all->items[i].title, all->items[i - 1].title) != 0) {
            text_printf(&rest, "%s%s", i > shown ? ", " : "", all->items[i].title);
        }
        free(all->items[i].message);
    }
    if (shown < all->count) {
        annotate(out, level, (annotation){.title = "More findings", .message = rest.bytes});
    }
    text_free(&rest);
    free(all->items);
}

static annotation annotation_of(const run_results *results, const breach *broken) {
    occurrence shown = broken->occurrences.items[0];
    page message = {0};
    page_printf(&message, INK_PLAIN, "%s\n", shown.found->message);
    page_add_doubts(&message, results, broken);
    if (broken->effect_of != COPROTO_RULE_NONE) {
        page_printf(&message, INK_PLAIN, "cause: likely the breach of %s\n",
                    coproto_rule_id(broken->effect_of));
    }
    page_printf(&message, INK_PLAIN, "case: %s\nrerun: %s", shown.in->name, shown.in->rerun);
    return (annotation){coproto_rule_id(broken->rule), shown.in->is_built_in ? NULL : shown.in->file,
                        shown.found->place, message.content.bytes};
}

uint64_t github_stop_commands(FILE *out) {
    uint64_t token = 0;
    memory_require(uv_random(NULL, NULL, &token, sizeof token, 0, NULL) == 0);
    fprintf(out, "::stop-commands::report%" PRIx64 "\n", token);
    return token;
}

void github_resume_commands(FILE *out, uint64_t token) {
    fprintf(out, "::report%" PRIx64 "::\n", token);
}

void report_annotations(FILE *out, const run_results *results) {
    annotation_list errors = {0};
    annotation_list warnings = {0};
    rule_standing standing = rule_standing_of(results);
    for (size_t i = 0; i < standing.breaches.count; i++) {
        const breach *broken = &standing.breaches.items[i];
        if (!broken->is_known) {
            bool is_error = results->strict || coproto_rule_level(broken->rule) == COPROTO_MUST;
            annotation_list *level = is_error ? &errors : &warnings;
            LIST_ADD(*level, annotation_of(results, broken));
        }
    }
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        const stale_entry *entry = &results->stale_entries.items[i];
        LIST_ADD(errors, (annotation){"Known failures", entry->file, entry->line,
                                      string_printf("%s", entry->message)});
    }
    annotate_level(out, "error", &errors);
    annotate_level(out, "warning", &warnings);
    rule_standing_free(&standing);
}
