#include "report/terminal/terminal.h"

#include "report/shared/finding_block.h"
#include "report/shared/verdict_basis.h"
#include "report/shared/wording.h"
#include "report/terminal/summaries.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_every_case(page *self, const run_results *results) {
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *result = &results->cases.items[i];
        page_printf(self, ink_of(result->outcome), "%s", verdict_name(result->outcome));
        page_printf(self, INK_PLAIN, " %7.3f s  %s", in_seconds(result->duration), result->name);
        for (size_t k = 0; k < result->findings.count; k++) {
            page_printf(self, ink_of(result->outcome), " %s",
                        coproto_rule_id(result->findings.items[k].rule));
        }
        page_printf(self, INK_PLAIN, "\n");
    }
    page_printf(self, INK_PLAIN, "\n");
}

/* An effect is brief only under its cause, and a known cause is not shown. */
static void add_breaches(page *self, const run_results *results, const rule_standing *standing,
                         bool verbose) {
    coproto_rule last_block = COPROTO_RULE_NONE;
    for (size_t i = 0; i < standing->breaches.count; i++) {
        const breach *broken = &standing->breaches.items[i];
        if (broken->is_known && !verbose) {
            continue;
        }
        if (!verbose && last_block != COPROTO_RULE_NONE && broken->effect_of == last_block) {
            page_add_effect(self, results, broken);
            continue;
        }
        page_printf(self, INK_PLAIN, "%s", last_block != COPROTO_RULE_NONE ? "\n" : "");
        page_add_breach(self, results, broken, verbose);
        last_block = broken->rule;
    }
    page_printf(self, INK_PLAIN, "%s", last_block != COPROTO_RULE_NONE ? "\n" : "");
}

static void add_summary(page *self, const run_results *results, const rule_standing *standing, bool verbose) {
    switch (results->kind) {
    case RESULTS_OF_SCENARIOS:
        page_add_scenario_summary(self, results, standing, verbose);
        break;
    case RESULTS_OF_AUDIT:
        page_add_capture_summary(self, results);
        break;
    case RESULTS_OF_EXPLORATION:
        page_field(self, "target", INK_PLAIN, results->target);
        page_take_paragraph(self, "seed", string_printf("%u", results->explored.seed));
        page_take_paragraph(self, "explored", exploration_in_words(results));
        break;
    }
    for (size_t i = 0; i < results->notes.count; i++) {
        page_paragraph(self, "note", results->notes.items[i]);
    }
}

static void add_not_judged(page *self, const not_judged *counts) {
    uint64_t total = not_judged_total(counts);
    text line = {0};
    for (not_judged_reason reason = 0; reason < NOT_JUDGED_REASONS; reason++) {
        if (counts->packets[reason] == 0) {
            continue;
        }
        if (line.length == 0) {
            text_printf(&line, "%" PRIu64 " packet%s not judged: ", total, plural(total));
        } else {
            text_add_string(&line, ", ");
        }
        text_printf(&line, "%" PRIu64 " %s", counts->packets[reason], not_judged_id(reason));
    }
    page_field(self, "unjudged", INK_FAINT, line.bytes);
    text_free(&line);
}

static void add_side_verdicts(page *self, const run_results *results) {
    for (int of_relay = 1; of_relay >= 0; of_relay--) {
        verdict outcome = run_results_side_verdict(results, of_relay);
        page_field(self, of_relay ? "relay" : "clients", ink_of(outcome), verdict_name(outcome));
    }
}

static void add_verdict(page *self, const run_results *results, const rule_standing *standing) {
    conclusion reached = conclusion_of(results);
    if (reached.outcome == VERDICT_FAIL && reached.shortfall == NULL && results->stale_entries.count == 0 &&
        run_results_count(results, VERDICT_FAIL) == 0) {
        page_paragraph(self, "note", "Only a SHOULD is broken, which --strict fails.");
    }
    if (results->kind == RESULTS_OF_AUDIT) {
        add_side_verdicts(self, results);
    }
    add_not_judged(self, &results->unjudged);
    char *words = verdict_line(results, standing);
    page_field(self, "verdict", ink_of(reached.outcome), words);
    free(words);
}

void report_terminal(FILE *out, const run_results *results, bool verbose) {
    page report = page_for(out);
    rule_standing standing = rule_standing_of(results);
    if (verbose) {
        add_every_case(&report, results);
    }
    add_breaches(&report, results, &standing, verbose);
    add_summary(&report, results, &standing, verbose);
    add_verdict(&report, results, &standing);
    page_print(&report, out);
    rule_standing_free(&standing);
}
