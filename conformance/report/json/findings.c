/* The findings of the JSON report. */
#include "report/json/parts.h"
#include "report/shared/wire_excerpt.h"
#include "report/shared/wording.h"

#include <stdlib.h>

/* Returns the new object. */
static cJSON *put_finding(cJSON *findings, const breach *broken, const finding *found) {
    cJSON *object = put(findings, NULL, cJSON_CreateObject());
    put_string(object, "rule", coproto_rule_id(found->rule));
    put_string(object, "level", coproto_level_name(coproto_rule_level(found->rule)));
    put_string(object, "message", found->message);
    put_count(object, "line", found->place);
    if (broken->effect_of != COPROTO_RULE_NONE) {
        put_string(object, "effect_of", coproto_rule_id(broken->effect_of));
    }
    if (found->in_doubt != COPROTO_RULE_NONE) {
        put_string(object, "in_doubt", coproto_rule_id(found->in_doubt));
        put_count(object, "doubtful_line", found->doubtful_place);
    }
    return object;
}

static void put_framing(cJSON *step, const line_framing *framing) {
    put_count(step, "pieces", framing->pieces);
    cJSON *sizes = put(step, "piece_sizes", cJSON_CreateArray());
    for (size_t i = 0; i < framing->pieces && i < PIECES_LISTED; i++) {
        put_count(sizes, NULL, framing->sizes[i]);
    }
    put(step, "shares_write", cJSON_CreateBool(framing->shares_write));
    put(step, "unended", cJSON_CreateBool(framing->unended));
    if (framing->message.is_message) {
        put(step, "unreliable", cJSON_CreateBool(framing->message.is_unreliable));
        cJSON *header = put(step, "header", cJSON_CreateArray());
        for (size_t i = 0; i < framing->message.header_length; i++) {
            put_count(header, NULL, (unsigned char)framing->message.header[i]);
        }
    }
}

static void put_sequence(cJSON *parent, const wire_steps *steps) {
    cJSON *sequence = put(parent, "sequence", cJSON_CreateArray());
    for (size_t i = 0; i < steps->count; i++) {
        const wire_step *step = &steps->items[i];
        cJSON *object = put(sequence, NULL, cJSON_CreateObject());
        put_time(object, "time", step->elapsed);
        put_count(object, "connection", step->connection);
        put_string(object, "client", step->client);
        put_string(object, "event", step->kind->name);
        put_string(object, "bytes", step->bytes);
        put_framing(object, &step->framing);
        put(object, "marked", cJSON_CreateBool(i + 1 == steps->count));
    }
}

static void put_evidence(cJSON *object, occurrence shown) {
    const finding *found = shown.found;
    put_string(object, "text", coproto_rule_text(found->rule));
    put_string(object, "expected", found->expected);
    put_string(object, "actual", found->actual);
    rule_set suspects = found->suspects;
    rule_set_add(&suspects, found->rule);
    put_rules(object, "suspects", &suspects);
    const wire_steps *steps = case_result_wire(shown.in, found);
    wire_excerpt excerpt = wire_excerpt_of(steps);
    put_strings(object, "wire", excerpt.items, excerpt.count);
    wire_excerpt_free(&excerpt);
    put_sequence(object, steps);
}

static void put_input(cJSON *object, const text *input) {
    text shown = {0};
    text_add_escaped(&shown, input->bytes, input->length);
    put_string(object, "input", shown.bytes);
    text_clear(&shown);
    text_add_hex(&shown, input->bytes, input->length);
    put_string(object, "hex", shown.bytes);
    text_free(&shown);
}

static void put_scenario_source(cJSON *object, const breach *broken, const case_result *in) {
    put_string(object, "scenario", in->name);
    put_string(object, "file", in->file);
    put_string(object, "rerun", in->rerun);
    put_string(object, "output", in->relay_output);
    const short_script *script = case_result_script(in, broken->rule);
    if (script != NULL) {
        put_string(object, "script", script->text);
        put_string(object, "script_file", script->file);
    }
    if (in->input.length > 0) {
        put_input(object, &in->input);
    }
    put(object, "known", cJSON_CreateBool(broken->is_known));
    cJSON *names = put(object, "scenarios", cJSON_CreateArray());
    for (size_t i = 0; i < broken->occurrences.count; i++) {
        put_string(names, NULL, broken->occurrences.items[i].in->name);
    }
}

static void put_capture_source(cJSON *object, const capture_summary *capture, const finding *found) {
    put_string(object, "side", side_name(found->rule));
    put_count(object, "connection", found->connection);
    put_time(object, "time", found->time);
    put_count(object, "count", capture->breaches[found->rule]);
    if (capture->show_command != NULL) {
        char *command = show_command_for(capture, found);
        put_string(object, "show", command);
        free(command);
    }
}

static void put_exploration_source(cJSON *object, const case_result *in) {
    const discovery *how = &in->discovered;
    put(object, "reproduced", cJSON_CreateBool(how->capture == NULL));
    if (in->file != NULL) {
        put_string(object, "file", in->file);
        put_count(object, "steps", how->steps);
        put_string(object, "rerun", in->rerun);
    }
    if (how->capture != NULL) {
        put_string(object, "capture", how->capture);
    }
    put_string(object, "output", in->relay_output);
    put_string(object, "kind", how->kind != NULL ? how->kind : "random");
    put_count(object, "session", how->session);
    put_time(object, "seen_after", how->seen_after);
    put_time(object, "written_after", how->written_after);
}

static void put_occurrence(cJSON *findings, const run_results *results, const breach *broken,
                           occurrence shown) {
    cJSON *object = put_finding(findings, broken, shown.found);
    switch (results->kind) {
    case RESULTS_OF_SCENARIOS:
        put_scenario_source(object, broken, shown.in);
        break;
    case RESULTS_OF_AUDIT:
        put_capture_source(object, &results->capture, shown.found);
        break;
    case RESULTS_OF_EXPLORATION:
        put_exploration_source(object, shown.in);
        break;
    }
    put_evidence(object, shown);
}

void put_findings(cJSON *report, const run_results *results, const rule_standing *standing) {
    cJSON *findings = put(report, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < standing->breaches.count; i++) {
        const breach *broken = &standing->breaches.items[i];
        for (size_t index = 0; index < broken->block_ends.count; index++) {
            breach block = breach_block(broken, index);
            /* A run's other occurrences are under their scenarios. */
            size_t listed = results->kind == RESULTS_OF_SCENARIOS ? 1 : block.occurrences.count;
            for (size_t k = 0; k < listed; k++) {
                put_occurrence(findings, results, &block, block.occurrences.items[k]);
            }
        }
    }
}

void put_case_findings(cJSON *object, const case_result *result, const rule_standing *standing) {
    cJSON *findings = put(object, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < result->findings.count; i++) {
        const finding *found = &result->findings.items[i];
        put_finding(findings, rule_standing_breach(standing, found->rule), found);
    }
}
