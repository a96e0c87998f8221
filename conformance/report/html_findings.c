/* A card for each finding. */
#include "report/html_parts.h"

static void write_suspects(FILE *out, const cJSON *found) {
    const cJSON *suspects = field(found, "suspects");
    const cJSON *id = NULL;
    bool any = false;
    cJSON_ArrayForEach(id, suspects) {
        if (!field_is(found, "rule", string_of(id))) {
            markup(out, any ? ", %s" : "<dt>Or</dt><dd>a breach of %s", string_of(id));
            any = true;
        }
    }
    fputs(any ? " would look the same</dd>\n" : "", out);
}

static void write_place(FILE *out, const cJSON *report, const cJSON *found) {
    double line = number_field(found, "line");
    if (stored_is_audit(report)) {
        const char *unit = string_field(report, "line_unit");
        markup(out,
               "<dt>At</dt><dd>%s %.0f: connection %.0f, at %.3f s</dd>\n<dt>Breaches</dt><dd>%.0f in "
               "all</dd>\n",
               *unit != '\0' ? unit : "line or packet", line, number_field(found, "connection"),
               number_field(found, "time"), number_field(found, "count"));
        return;
    }
    const char *name = string_field(found, "scenario");
    markup(out, "<dt>Case</dt><dd><code>%s</code> · %s</dd>\n<dt>At</dt><dd><code>%s", name,
           string_field(find_by(field(report, "scenarios"), "name", name), "title"),
           string_field(found, "file"));
    if (line > 0) {
        markup(out, ":%.0f", line);
    }
    markup(out, "</code></dd>\n");
}

static void write_evidence(FILE *out, const cJSON *report, const cJSON *found) {
    write_suspects(out, found);
    write_place(out, report, found);
    html_fact(out, "Expected", string_field(found, "expected"));
    html_fact(out, "Actual", string_field(found, "actual"));
    markup(out, "</dl>\n");
    if (count_field(found, "sequence") > 0) {
        html_sequence(out, field(found, "sequence"));
        if (stored_is_audit(report)) {
            markup(out, "<p><small>What the relay sent to other connections is left out.</small></p>\n");
        }
    } else if (count_field(found, "wire") > 0) {
        html_lines(out, field(found, "wire"));
    }
    markup(out, "<dl>");
    html_fact(out, "Output", string_field(found, "output"));
    html_fact(out, "Rerun", string_field(found, "rerun"));
    markup(out, "</dl>\n");
}

/* An audit has several findings of a rule. */
static void write_repeats(FILE *out, const cJSON *report, const cJSON *first) {
    for (const cJSON *found = first->next; found != NULL; found = found->next) {
        if (field_is(found, "rule", string_field(first, "rule"))) {
            markup(out, "<details><summary>Again at %.3f s: %s</summary><dl>", number_field(found, "time"),
                   string_field(found, "message"));
            write_evidence(out, report, found);
            markup(out, "</details>\n");
        }
    }
}

static void write_finding(FILE *out, const cJSON *report, size_t index, const cJSON *found) {
    const char *rule = string_field(found, "rule");
    rule_state state = stored_finding_state(found);
    markup(out,
           "<article class=\"card\" id=\"r%zu-%s\">\n<h3><span class=\"chip sign %s\">%s %s%s</span> "
           "%s</h3>\n<dl><dt>Rule</dt><dd>",
           index, rule, rule_state_name(state), rule, string_field(found, "level"),
           state == STATE_KNOWN ? ", known" : "", string_field(found, "message"));
    markup_rule_text(out, string_field(found, "text"));
    markup(out, "</dd>\n");
    write_evidence(out, report, found);
    if (count_field(found, "scenarios") > 1) {
        markup(out, "<details><summary>Broken in %zu cases</summary>", count_field(found, "scenarios"));
        html_lines(out, field(found, "scenarios"));
        markup(out, "</details>\n");
    }
    write_repeats(out, report, found);
    markup(out, "</article>\n");
}

/* A run's findings have no side. New MUSTs come first, and known failures last. */
static void write_side(FILE *out, const cJSON *report, size_t index, const char *side, const char *heading) {
    markup(out, "<section class=\"findings %s\"><h2>%s</h2>\n", side, heading);
    const cJSON *findings = field(report, "findings");
    bool any = false;
    for (rule_state state = STATE_BROKEN; state < STATE_COUNT; state++) {
        const cJSON *found = NULL;
        cJSON_ArrayForEach(found, findings) {
            if (stored_finding_state(found) == state && field_is(found, "side", side) &&
                found == find_by(findings, "rule", string_field(found, "rule"))) {
                write_finding(out, report, index, found);
                any = true;
            }
        }
    }
    fputs(any ? "</section>\n" : "<p>None.</p></section>\n", out);
}

void html_findings(FILE *out, const cJSON *report, size_t index) {
    if (stored_is_audit(report)) {
        write_side(out, report, index, "relay", "Findings against the relay");
        write_side(out, report, index, "client", "Findings against clients");
    } else {
        write_side(out, report, index, "", "Findings");
    }
}
