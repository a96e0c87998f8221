/* What a reader needs beside the findings to weigh a verdict. */
#include "report/html/parts.h"

/* The cases with that reason for a skip or, if it is NULL, the known failures. */
static void write_cases(FILE *out, const cJSON *scenarios, const char *reason) {
    cJSON *names = cJSON_CreateArray();
    const cJSON *scenario = NULL;
    cJSON_ArrayForEach(scenario, scenarios) {
        if (reason != NULL ? field_is(scenario, "reason", reason) : flag_field(scenario, "known")) {
            memory_require(
                cJSON_AddItemToArray(names, cJSON_CreateStringReference(string_field(scenario, "name"))));
        }
    }
    size_t count = (size_t)cJSON_GetArraySize(names);
    if (count > 0) {
        markup(out, "<dt>%s</dt><dd><details><summary>%zu case%s: %s</summary>",
               reason != NULL ? "Skipped" : "Known", count, count == 1 ? "" : "s",
               reason != NULL ? reason : "on the list of known failures");
        html_lines(out, names);
        markup(out, "</details></dd>\n");
    }
    cJSON_Delete(names);
}

static void write_skips_and_soaks(FILE *out, const cJSON *scenarios) {
    const cJSON *scenario = NULL;
    cJSON_ArrayForEach(scenario, scenarios) {
        const char *reason = string_field(scenario, "reason");
        if (*reason != '\0' && scenario == find_by(scenarios, "reason", reason)) {
            write_cases(out, scenarios, reason);
        }
        const cJSON *soak = field(scenario, "soak");
        if (soak != NULL) {
            markup(out,
                   "<dt>Soak</dt><dd><code>%s</code> %.0f players at %.1f Hz, %.0f deliveries; forwarding "
                   "delay: median %.2f ms, 99th percentile %.2f ms</dd>\n",
                   string_field(scenario, "name"), number_field(soak, "players"), number_field(soak, "rate"),
                   number_field(soak, "deliveries"), 1000 * number_field(soak, "median_delay"),
                   1000 * number_field(soak, "p99_delay"));
        }
    }
}

/* An object's numbers and switches, on one line. */
static void write_figures(FILE *out, const char *term, const cJSON *figures) {
    text line = {0};
    const cJSON *figure = NULL;
    cJSON_ArrayForEach(figure, figures) {
        const char *separator = line.length > 0 ? ", " : "";
        if (figure->string != NULL && cJSON_IsBool(figure)) {
            text_printf(&line, "%s%s %s", separator, figure->string, cJSON_IsTrue(figure) ? "yes" : "no");
        } else if (figure->string != NULL && cJSON_IsNumber(figure) && figure->valuedouble != 0) {
            text_printf(&line, "%s%s %.10g", separator, figure->string, figure->valuedouble);
        }
    }
    html_fact(out, term, text_string(&line));
    text_free(&line);
}

static void write_players(FILE *out, const cJSON *players) {
    markup(out, "<dt>Players</dt><dd><details><summary>%zu listed</summary><pre>",
           (size_t)cJSON_GetArraySize(players));
    const cJSON *player = NULL;
    cJSON_ArrayForEach(player, players) {
        markup(out, "#%.0f", number_field(player, "connection"));
        if (cJSON_IsNumber(field(player, "id"))) {
            markup(out, ", player %.0f", number_field(player, "id"));
        }
        markup(out, ": sent %.0f, got %.0f\n", number_field(player, "sent"),
               number_field(player, "received"));
    }
    markup(out, "</pre></details></dd>\n");
}

void html_background(FILE *out, const cJSON *report) {
    markup(out, "<h2>About this %s</h2>\n<dl class=\"card background\">",
           stored_is_audit(report) ? "capture" : "run");
    const cJSON *notes = field(report, "notes");
    const cJSON *note = NULL;
    cJSON_ArrayForEach(note, notes) {
        markup(out, "<dt>Note</dt><dd>%s</dd>\n", string_of(note));
    }
    write_cases(out, field(report, "scenarios"), NULL);
    write_skips_and_soaks(out, field(report, "scenarios"));
    write_figures(out, "Limits", field(report, "limits"));
    write_figures(out, "Clients sent", field(field(report, "packets"), "client"));
    write_figures(out, "Relay sent", field(field(report, "packets"), "relay"));
    if (stored_is_audit(report)) {
        write_players(out, field(report, "players"));
    }
    markup(out, "</dl>\n");
}
