#include "report/html.h"

#include "report/html_parts.h"

#include <string.h>

void html_fact(FILE *out, const char *term, const char *value) {
    if (*value != '\0') {
        markup(out, "<dt>%s</dt><dd><code>%s</code></dd>\n", term, value);
    }
}

void html_lines(FILE *out, const cJSON *lines) {
    markup(out, "<pre>");
    const cJSON *line = NULL;
    cJSON_ArrayForEach(line, lines) {
        markup(out, "%s\n", string_of(line));
    }
    markup(out, "</pre>\n");
}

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

static void write_verdict(FILE *out, const named_report *report, size_t index, bool among_others) {
    verdict outcome = stored_verdict(report->tree);
    const char *words = verdict_in_words(outcome);
    size_t first_word = strcspn(words, ",:");
    char headline[16];
    snprintf(headline, sizeof headline, "%.*s", (int)first_word, words);
    markup(out, "<div class=\"verdict %s\">", verdict_name(outcome));
    if (among_others) {
        markup(out, "<a href=\"#r%zu\">%s</a>", index, report->name);
    }
    markup(out, "<p><strong class=\"sign\">%s</strong>%s</p>\n<dl>", headline, words + first_word);
    html_fact(out, stored_is_audit(report->tree) ? "Capture" : "Target", stored_subject(report->tree));
    write_rule_counts(out, report->tree);
    write_totals(out, report->tree);
    markup(out, "</dl></div>\n");
}

void report_html(FILE *out, const report_list *reports) {
    bool several = reports->count > 1;
    markup(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    html_style(out);
    markup(out, "<title>relaycheck");
    for (size_t i = 0; i < reports->count; i++) {
        const named_report *each = &reports->items[i];
        markup(out, " · %s: %s", verdict_name(stored_verdict(each->tree)),
               several ? each->name : stored_subject(each->tree));
    }
    markup(out, "</title>\n</head>\n<body>\n<h1>relaycheck %s</h1>\n<header>\n",
           several ? "comparison" : "report");
    for (size_t i = 0; i < reports->count; i++) {
        write_verdict(out, &reports->items[i], i, several);
    }
    markup(out, "</header>\n<main>\n");
    html_rule_matrix(out, reports);
    html_choices(out, reports);
    for (size_t i = 0; i < reports->count; i++) {
        markup(out, "<section id=\"r%zu\">\n", i);
        if (several) {
            markup(out, "<h2 class=\"report\">%s</h2>\n", reports->items[i].name);
        }
        html_findings(out, reports->items[i].tree, i);
        html_background(out, reports->items[i].tree);
        markup(out, "</section>\n");
    }
    markup(out, "</main>\n</body>\n</html>\n");
}
