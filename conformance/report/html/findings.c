/* A card for each finding. */
#include "report/html/parts.h"
#include "report/shared/wording.h"

#include <stdlib.h>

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
    html_fact(out, "Show", string_field(found, "show"));
    if (*string_field(found, "script") != '\0') {
        markup(out, "<dt>Script</dt><dd><pre>%s</pre></dd>\n", string_field(found, "script"));
    }
    html_fact(out, "Saved", string_field(found, "script_file"));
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

/* Says it once for each MUST. `where` is the scenario's name, or empty for the finding that the card shows.
 */
static void write_doubts_among(FILE *out, const cJSON *report, const cJSON *findings, const char *rule,
                               const char *where, cJSON *said) {
    const char *unit = string_field(report, "line_unit");
    const cJSON *found = NULL;
    cJSON_ArrayForEach(found, findings) {
        const char *must = string_field(found, "in_doubt");
        if (*must != '\0' && field_is(found, "rule", rule) && field(said, must) == NULL) {
            memory_require(cJSON_AddTrueToObject(said, must) != NULL);
            char *words = doubt_in_words(rule, must, *unit != '\0' ? unit : "line",
                                         whole_field(found, "doubtful_line"), stored_is_audit(report));
            markup(out,
                   *where != '\0' ? "<p class=\"doubt\">In <code>%s</code>, %s</p>\n"
                                  : "<p class=\"doubt\">%s%s</p>\n",
                   where, words);
            free(words);
        }
    }
}

static void write_doubts(FILE *out, const cJSON *report, const char *rule) {
    cJSON *said = cJSON_CreateObject();
    write_doubts_among(out, report, field(report, "findings"), rule, "", said);
    const cJSON *scenarios = field(report, "scenarios");
    const cJSON *scenario = NULL;
    cJSON_ArrayForEach(scenario, scenarios) {
        write_doubts_among(out, report, field(scenario, "findings"), rule, string_field(scenario, "name"),
                           said);
    }
    cJSON_Delete(said);
}

static void write_details(FILE *out, const cJSON *report, const cJSON *found) {
    markup(out, "<dl><dt>Rule</dt><dd>");
    html_rule_text(out, string_field(found, "text"));
    markup(out, "</dd>\n");
    write_evidence(out, report, found);
    if (count_field(found, "scenarios") > 1) {
        markup(out, "<details><summary>Broken in %zu cases</summary>", count_field(found, "scenarios"));
        html_lines(out, field(found, "scenarios"));
        markup(out, "</details>\n");
    }
    if (stored_is_audit(report)) {
        write_repeats(out, report, found);
    }
}

static bool is_first_of_its_rule(const cJSON *report, const cJSON *found) {
    return found == find_by(field(report, "findings"), "rule", string_field(found, "rule"));
}

/* An effect is set in under its cause, with its details folded. */
static void write_finding(FILE *out, const cJSON *report, size_t index, const cJSON *found) {
    const char *rule = string_field(found, "rule");
    const char *cause = string_field(found, "effect_of");
    rule_state state = stored_finding_state(found);
    markup(out, "<article class=\"card%s\"", *cause != '\0' ? " effect" : "");
    if (is_first_of_its_rule(report, found)) {
        markup(out, " id=\"r%zu-%s\"", index, rule);
    }
    markup(out, ">\n<h3><span class=\"chip sign %s\">%s %s%s</span> %s</h3>\n", rule_state_name(state), rule,
           string_field(found, "level"), state == STATE_KNOWN ? ", known" : "",
           string_field(found, "message"));
    write_doubts(out, report, rule);
    if (*cause != '\0') {
        markup(out, "<details><summary>A likely effect of %s</summary>", cause);
    }
    write_details(out, report, found);
    markup(out, *cause != '\0' ? "</details></article>\n" : "</article>\n");
}

/* A run's findings have no side. */
static void write_side(FILE *out, const cJSON *report, size_t index, const char *side, const char *heading) {
    markup(out, "<section class=\"findings %s\"><h2>%s</h2>\n", side, heading);
    const cJSON *findings = field(report, "findings");
    const cJSON *found = NULL;
    bool any = false;
    cJSON_ArrayForEach(found, findings) {
        if (field_is(found, "side", side) &&
            (!stored_is_audit(report) || is_first_of_its_rule(report, found))) {
            write_finding(out, report, index, found);
            any = true;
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
