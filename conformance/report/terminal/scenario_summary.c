/* The summary of a run or a replay. */
#include "report/shared/finding_block.h"
#include "report/shared/limit_table.h"
#include "report/shared/verdict_basis.h"
#include "report/shared/wording.h"
#include "report/terminal/summaries.h"

#include <stdlib.h>
#include <string.h>

static bool skipped_for(const case_result *result, const char *reason) {
    return result->skip_reason != NULL && strcmp(result->skip_reason, reason) == 0;
}

/* Adds nothing unless case `first` is the first to be skipped for its reason. */
static void add_skip_group(page *self, const run_results *results, size_t first, bool verbose) {
    const char *reason = results->cases.items[first].skip_reason;
    for (size_t i = 0; i < first; i++) {
        if (skipped_for(&results->cases.items[i], reason)) {
            return;
        }
    }
    LIST(const char *) names = {0};
    for (size_t i = first; i < results->cases.count; i++) {
        if (skipped_for(&results->cases.items[i], reason)) {
            LIST_ADD(names, results->cases.items[i].name);
        }
    }
    text group = {0};
    text_printf(&group, "%s (%zu case%s: ", reason, names.count, plural(names.count));
    text_add_names(&group, names.items, names.count, verbose);
    text_add_string(&group, ")");
    page_paragraph(self, "skipped", text_string(&group));
    text_free(&group);
    free(names.items);
}

static void add_skips(page *self, const run_results *results, bool verbose) {
    for (size_t i = 0; i < results->cases.count; i++) {
        if (results->cases.items[i].skip_reason != NULL) {
            add_skip_group(self, results, i, verbose);
        }
    }
}

static void add_known_failures(page *self, const run_results *results) {
    size_t known = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        known += results->cases.items[i].is_known;
    }
    text line = {0};
    text_printf(&line, known > 0 ? "%zu of the cases with findings" : "", known);
    page_paragraph(self, "known", text_string(&line));
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        const stale_entry *entry = &results->stale_entries.items[i];
        text_clear(&line);
        text_printf(&line, "%s:%u: %s", entry->file, entry->line, entry->message);
        page_field(self, "stale", INK_RED, line.bytes);
    }
    text_free(&line);
}

static void add_soaks(page *self, const run_results *results) {
    for (size_t i = 0; i < results->cases.count; i++) {
        const soak_figures *soak = &results->cases.items[i].soak;
        if (soak->rate > 0) {
            char *line =
                string_printf("%zu players at %.1f Hz, %llu deliveries; forwarding delay: median "
                              "%.2f ms, 99th percentile %.2f ms",
                              soak->players, soak->rate, (unsigned long long)soak->deliveries,
                              1000 * in_seconds(soak->median_delay), 1000 * in_seconds(soak->high_delay));
            page_paragraph(self, "soak", line);
            free(line);
        }
    }
}

/* Many captures that were all played whole share a line. */
static void add_shares(page *self, const run_results *results) {
    size_t whole = 0;
    coproto_time whole_length = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *each = &results->cases.items[i];
        if (each->share.is_known && (played_percent(each->share) < 100 || results->cases.count == 1)) {
            page_take_paragraph(self, "played",
                                string_printf("%d%% of %s: %.1f s of %.1f s", played_percent(each->share),
                                              each->name, in_seconds(each->share.played),
                                              in_seconds(each->share.length)));
        } else if (each->share.is_known) {
            whole++;
            whole_length += each->share.length;
        }
    }
    if (whole > 0) {
        page_take_paragraph(
            self, "played",
            string_printf("100%% of %zu capture%s: %.1f s", whole, plural(whole), in_seconds(whole_length)));
    }
}

static void add_unusual_limits(page *self, const coproto_limits *limits) {
    limit_table table = limit_table_of(limits);
    text line = {0};
    for (size_t i = 0; i < COUNT_OF(table.rows); i++) {
        const limit_row *row = &table.rows[i];
        if (row->value == row->standard) {
            continue;
        }
        text_printf(&line, "%s%s ", line.length > 0 ? ", " : "not the standard ones: ", row->name);
        if (row->unit == LIMIT_SWITCH) {
            text_add_string(&line, row->value != 0 ? "on" : "off");
        } else {
            text_printf(&line, "%.10g%s (for %.10g)", row->value, row->unit == LIMIT_SECONDS ? " s" : "",
                        row->standard);
        }
    }
    page_paragraph(self, "limits", text_string(&line));
    text_free(&line);
}

static void add_choices(page *self, choice_set choices) {
    text line = {0};
    coproto_rule previous = COPROTO_RULE_NONE;
    for (unsigned i = 0; i < CHOICE_COUNT; i++) {
        if ((choices >> i & 1) == 0) {
            continue;
        }
        coproto_rule rule = choice_rule((choice)i);
        if (rule != previous) {
            text_printf(&line, "%s[%s]", line.length > 0 ? "; " : "the relay ", coproto_rule_id(rule));
        }
        text_printf(&line, "%s %s", rule == previous ? "," : "", choice_text((choice)i));
        previous = rule;
    }
    page_paragraph(self, "choices", text_string(&line));
    text_free(&line);
}

static void add_ids(text *out, const rule_set *rules) {
    if (rule_count(rules) > 0) {
        text_add_string(out, " (");
        text_add_rule_ids(out, rules, " ");
        text_add_string(out, ")");
    }
}

static void add_counts(page *self, const run_results *results, const rule_standing *standing, bool verbose) {
    text line = {0};
    text_printf(&line, "%zu held, %zu broken", rule_count(&standing->held), rule_count(&standing->broken));
    add_ids(&line, &standing->broken);
    text_printf(&line, ", %zu untested", rule_count(&standing->untested));
    bool is_whole_suite = results->scope.played == PLAYED_SUITE && results->scope.shards <= 1;
    if ((verbose && is_whole_suite) || rule_count(&standing->untested) <= UNTESTED_SHOWN) {
        add_ids(&line, &standing->untested);
    }
    page_paragraph(self, "rules", text_string(&line));

    text_clear(&line);
    text_printf(&line, "%zu passed, %zu warned, %zu failed, %zu skipped, in %.2f s",
                run_results_count(results, VERDICT_PASS), run_results_count(results, VERDICT_WARN),
                run_results_count(results, VERDICT_FAIL), run_results_count(results, VERDICT_SKIP),
                in_seconds(results->duration));
    page_paragraph(self, "cases", text_string(&line));
    text_free(&line);
}

void page_add_scenario_summary(page *self, const run_results *results, const rule_standing *standing,
                               bool verbose) {
    page_field(self, "target", INK_PLAIN, results->target);
    add_skips(self, results, verbose);
    add_soaks(self, results);
    add_shares(self, results);
    add_unusual_limits(self, &results->limits);
    add_choices(self, results->choices);
    add_counts(self, results, standing, verbose);
    add_known_failures(self, results);
}
