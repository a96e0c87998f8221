/* The rules and the OPEN choices, against the reports. */
#include "report/html/parts.h"

#include <string.h>

/* A broken rule links to its finding. */
static void write_state(FILE *out, const report_list *reports, size_t index, coproto_rule rule) {
    rule_state state = stored_rule_state(reports->items[index].tree, rule);
    const char *id = coproto_rule_id(rule);
    const char *name = rule_state_name(state);
    markup(out, "<a class=\"chip sign %s\" title=\"%s (%s), %s: %s\"", name, id,
           coproto_level_name(coproto_rule_level(rule)), name, coproto_rule_text(rule));
    if (state >= STATE_BROKEN) {
        markup(out, " href=\"#r%zu-%s\"", index, id);
    }
    markup(out, ">%s</a>", reports->count > 1 ? name : id);
}

/* A row for each topic. */
static void write_grid(FILE *out, const report_list *reports) {
    markup(out, "<div id=\"matrix\" class=\"card\"><div>");
    const char *previous = NULL;
    FOR_EACH_RULE(rule) {
        const char *id = coproto_rule_id(rule);
        if (stored_covers(reports, rule)) {
            if (previous != NULL && strncmp(previous, id, strcspn(id, "-")) != 0) {
                markup(out, "</div>\n<div>");
            }
            write_state(out, reports, 0, rule);
            previous = id;
        }
    }
    markup(out, "</div></div>\n");
}

static void start_table(FILE *out, const report_list *reports, const char *subject) {
    markup(out, "<div class=\"card scroll\"><table><tr><th>%s</th>", subject);
    for (size_t i = 0; i < reports->count; i++) {
        markup(out, "<th>%s</th>", reports->items[i].name);
    }
    markup(out, "</tr>\n");
}

static void write_rule_table(FILE *out, const report_list *reports, bool broken) {
    start_table(out, reports, broken ? "Broken by any" : "Broken by none");
    FOR_EACH_RULE(rule) {
        if (!stored_covers(reports, rule) || stored_any_breaks(reports, rule) != broken) {
            continue;
        }
        markup(out, "<tr><td><b>%s</b> <small>%s</small> <span class=\"wide\">", coproto_rule_id(rule),
               coproto_level_name(coproto_rule_level(rule)));
        html_rule_text(out, coproto_rule_text(rule));
        markup(out, "</span></td>");
        for (size_t i = 0; i < reports->count; i++) {
            markup(out, "<td>");
            write_state(out, reports, i, rule);
            markup(out, "</td>");
        }
        markup(out, "</tr>\n");
    }
    markup(out, "</table></div>\n");
}

void html_rule_matrix(FILE *out, const report_list *reports) {
    markup(out,
           "<h2>Rules</h2>\n<p class=\"legend\"><span class=\"sign held\">held</span> "
           "<span class=\"sign broken\">MUST broken</span> <span class=\"sign warned\">SHOULD broken</span> "
           "<span class=\"sign known\">known failure</span> <span class=\"sign "
           "untested\">untested</span></p>\n");
    if (reports->count == 1) {
        write_grid(out, reports);
        return;
    }
    bool any_broken = false;
    FOR_EACH_RULE(rule) {
        any_broken |= stored_any_breaks(reports, rule);
    }
    markup(out, "<div id=\"matrix\">");
    if (any_broken) {
        write_rule_table(out, reports, true);
    }
    markup(out, "<details><summary>Rules that none broke</summary>");
    write_rule_table(out, reports, false);
    markup(out, "</details></div>\n");
}

/* Returns how many there are. With no `out`, it only counts. */
static size_t write_choices_under(FILE *out, const cJSON *report, coproto_rule rule) {
    size_t count = 0;
    const cJSON *choices = field(report, "choices");
    const cJSON *made = NULL;
    cJSON_ArrayForEach(made, choices) {
        if (field_is(made, "rule", coproto_rule_id(rule))) {
            count++;
            if (out != NULL) {
                markup(out, "%s%s", count > 1 ? "; " : "", string_field(made, "text"));
            }
        }
    }
    return count;
}

static void write_choice_row(FILE *out, const report_list *reports, coproto_rule rule) {
    markup(out, "<tr><td><b title=\"%s\">%s</b></td>", coproto_rule_text(rule), coproto_rule_id(rule));
    for (size_t i = 0; i < reports->count; i++) {
        markup(out, "<td>");
        if (write_choices_under(out, reports->items[i].tree, rule) == 0) {
            markup(out, "<small>not seen</small>");
        }
        markup(out, "</td>");
    }
    markup(out, "</tr>\n");
}

void html_choices(FILE *out, const report_list *reports) {
    markup(out, "<h2>OPEN choices seen</h2>\n<div id=\"choices\">");
    bool started = false;
    FOR_EACH_RULE(rule) {
        size_t seen = 0;
        for (size_t i = 0; i < reports->count; i++) {
            seen += write_choices_under(NULL, reports->items[i].tree, rule);
        }
        if (seen == 0) {
            continue;
        }
        if (!started && reports->count > 1) {
            start_table(out, reports, "Rule");
        } else if (!started) {
            markup(out, "<div class=\"card scroll\"><table class=\"pairs\">");
        }
        started = true;
        write_choice_row(out, reports, rule);
    }
    fputs(started ? "</table></div></div>\n" : "<p>None.</p></div>\n", out);
}
