/* A report's verdict, with its counts. */
#include "report/html/parts.h"
#include "report/shared/wording.h"

#include <stdlib.h>
#include <string.h>

static void write_rule_counts(FILE *out, const cJSON *report) {
    const report_list alone = {.items = &(named_report){"", report}, .count = 1};
    size_t counts[STATE_COUNT] = {0};
    FOR_EACH_RULE(rule) {
        counts[stored_rule_state(report, rule)] += stored_covers(&alone, rule);
    }
    markup(out, "<dt>Rules</dt><dd>%zu held, %zu broken", counts[STATE_HELD],
           counts[STATE_BROKEN] + counts[STATE_WARNED] + counts[STATE_KNOWN]);
    if (counts[STATE_KNOWN] > 0) {
        markup(out, " (%zu known)", counts[STATE_KNOWN]);
    }
    markup(out, ", %zu untested</dd>\n", counts[STATE_UNTESTED]);
}

static void write_totals(FILE *out, const cJSON *report) {
    const cJSON *summary = field(report, "summary");
    const cJSON *sides = field(report, "verdicts");
    if (stored_is_audit(report)) {
        markup(out, "<dt>Relay</dt><dd>%s</dd><dt>Clients</dt><dd>%s</dd>\n", string_field(sides, "relay"),
               string_field(sides, "client"));
    } else {
        markup(out, "<dt>Cases</dt><dd>%.0f passed, %.0f warned, %.0f failed, %.0f skipped, in %.1f s</dd>\n",
               number_field(summary, "passed"), number_field(summary, "warned"),
               number_field(summary, "failed"), number_field(summary, "skipped"),
               number_field(summary, "seconds"));
    }
    if (flag_field(report, "strict")) {
        markup(out, "<dt>Strict</dt><dd>a broken SHOULD fails too</dd>\n");
    }
    if (cJSON_IsFalse(field(field(report, "limits"), "standard"))) {
        markup(out, "<dt>Limits</dt><dd>not the standard ones</dd>\n");
    }
    const cJSON *stale = field(report, "stale");
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, stale) {
        markup(out, "<dt>Stale</dt><dd class=\"stale\"><code>%s:%.0f</code>: %s</dd>\n",
               string_field(entry, "file"), number_field(entry, "line"), string_field(entry, "message"));
    }
}

static void write_not_judged(FILE *out, const cJSON *reasons) {
    const char *term = "Not judged";
    const cJSON *reason = NULL;
    cJSON_ArrayForEach(reason, reasons) {
        char *words = not_judged_in_words(whole_field(reason, "packets"), string_field(reason, "text"));
        markup(out, "<dt>%s</dt><dd class=\"unjudged\">%s</dd>\n", term, words);
        free(words);
        term = "";
    }
}

void html_verdict(FILE *out, const report_list *reports, size_t index) {
    const named_report *report = &reports->items[index];
    verdict outcome = stored_verdict(report->tree);
    rule_set in_doubt = stored_in_doubt(report->tree);
    char *words = verdict_in_words(outcome, &in_doubt, string_field(report->tree, "basis"));
    size_t first_word = strcspn(words, ",:;");
    char headline[16];
    snprintf(headline, sizeof headline, "%.*s", (int)first_word, words);
    markup(out, "<div class=\"verdict %s\">", verdict_name(outcome));
    if (reports->count > 1) {
        markup(out, "<a href=\"#r%zu\">%s</a>", index, report->name);
    }
    markup(out, "<p><strong class=\"sign\">%s</strong>%s</p>\n<dl>", headline, words + first_word);
    html_fact(out, stored_is_audit(report->tree) ? "Capture" : "Target", stored_subject(report->tree));
    write_rule_counts(out, report->tree);
    write_totals(out, report->tree);
    write_not_judged(out, field(report->tree, "not_judged"));
    markup(out, "</dl></div>\n");
    free(words);
}
