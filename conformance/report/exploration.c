#include "report/exploration.h"

#include "report/finding_block.h"
#include "report/json_values.h"
#include "results/by_rule.h"

#include <inttypes.h>
#include <stdlib.h>

static char *figures(const exploration *done) {
    double seconds = report_seconds(done->duration + 1);
    return string_printf("%.0f s, %" PRIu64 " sessions, %.0f steps/s, %zu rules exercised, %zu found",
                         seconds, done->sessions, (double)done->steps / seconds, rule_count(&done->exercised),
                         done->found.count);
}

void report_exploration_progress(FILE *out, const exploration *done) {
    bool rewrites = stream_is_terminal(out);
    fputs(rewrites ? "\r\033[K" : "", out);
    if (done != NULL) {
        char *line = figures(done);
        fprintf(out, "%s%s", line, rewrites ? "" : "\n");
        free(line);
    }
    fflush(out);
}

static void add_owned(page *out, const char *label, char *value) {
    page_paragraph(out, label, value);
    free(value);
}

void report_exploration_terminal(FILE *out, const exploration *done) {
    page report = page_for(out);
    for (size_t i = 0; i < done->found.count; i++) {
        const discovery *each = &done->found.items[i];
        page_add_finding(&report, &each->shown, &each->shown.findings.items[0]);
        if (each->capture != NULL) {
            add_owned(&report, "note",
                      string_printf("It was not reproduced. Its capture is %s", each->capture));
        }
        page_printf(&report, INK_PLAIN, "\n");
    }
    page_field(&report, "target", INK_PLAIN, done->target);
    add_owned(&report, "seed", string_printf("%u", done->seed));
    add_owned(&report, "explored", figures(done));
    for (size_t i = 0; i < done->notes.count; i++) {
        page_paragraph(&report, "note", done->notes.items[i]);
    }
    page_verdict(&report, exploration_verdict(done));
    fputs(text_string(&report.content), out);
    text_free(&report.content);
}

static void put_discovery(cJSON *findings, const discovery *each) {
    const finding *found = &each->shown.findings.items[0];
    cJSON *object = put_finding(findings, found);
    put_finding_details(object, found);
    put(object, "reproduced", cJSON_CreateBool(each->capture == NULL));
    if (each->shown.file != NULL) {
        put_string(object, "file", each->shown.file);
        put_count(object, "steps", each->steps);
        put_string(object, "rerun", each->shown.rerun);
    }
    if (each->capture != NULL) {
        put_string(object, "capture", each->capture);
    }
    put_count(object, "session", each->session);
    put_time(object, "seen_after", each->seen_after);
    put_time(object, "written_after", each->written_after);
    put_wire(object, &each->shown.record, found);
}

void report_exploration_json(FILE *out, const exploration *done) {
    cJSON *report = cJSON_CreateObject();
    put_count(report, "version", REPORT_VERSION);
    put_string(report, "target", done->target);
    put_string(report, "verdict", verdict_name(exploration_verdict(done)));
    put_count(report, "seed", done->seed);
    put_count(report, "sessions", done->sessions);
    put_count(report, "steps", done->steps);
    put_time(report, "seconds", done->duration);
    put_rules(report, "exercised", &done->exercised);
    cJSON *findings = put(report, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < done->found.count; i++) {
        put_discovery(findings, &done->found.items[i]);
    }
    put_choices(report, done->choices);
    put_strings(report, "notes", done->notes.items, done->notes.count);
    print_and_delete(out, report);
}
