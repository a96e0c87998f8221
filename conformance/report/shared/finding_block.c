#include "report/shared/finding_block.h"

#include "report/shared/wire_excerpt.h"
#include "report/shared/wording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 3, SCRIPT_LINES_SHOWN = 40, SCRIPT_BYTES_SHOWN = 240 };

void text_add_names(text *out, const char *const *names, size_t count, bool all) {
    for (size_t i = 0; i < count && (all || i < NAMES_SHOWN); i++) {
        text_printf(out, "%s%s", i > 0 ? ", " : "", names[i]);
    }
    text_add_string(out, !all && count > NAMES_SHOWN ? ", ..." : "");
}

static void add_headline(page *self, const run_results *results, const finding *found, ink message_ink) {
    coproto_level level = coproto_rule_level(found->rule);
    bool has_sides = results->kind == RESULTS_OF_AUDIT;
    page_printf(self, level == COPROTO_MUST ? INK_RED : INK_YELLOW, "%s (%s%s%s)",
                coproto_rule_id(found->rule), coproto_level_name(level), has_sides ? ", by the " : "",
                has_sides ? side_name(found->rule) : "");
    page_printf(self, message_ink, " %s", found->message);
    page_printf(self, INK_PLAIN, "\n");
}

static void add_doubt(page *self, const run_results *results, occurrence doubtful, const case_result *shown) {
    const finding *found = doubtful.found;
    bool in_audit = results->kind == RESULTS_OF_AUDIT;
    char *words =
        doubt_in_words(coproto_rule_id(found->rule), coproto_rule_id(found->in_doubt),
                       in_audit ? results->capture.place_name : "line", found->doubtful_place, in_audit);
    if (doubtful.in != shown) {
        page_take_paragraph(self, "doubt", string_printf("In %s, %s", doubtful.in->name, words));
    } else {
        page_paragraph(self, "doubt", words);
    }
    free(words);
}

void page_add_doubts(page *self, const run_results *results, const breach *broken) {
    rule_set said = {0};
    for (size_t i = 0; i < broken->occurrences.count; i++) {
        coproto_rule must = broken->occurrences.items[i].found->in_doubt;
        if (must != COPROTO_RULE_NONE && !rule_set_has(&said, must)) {
            add_doubt(self, results, broken->occurrences.items[i], broken->occurrences.items[0].in);
            rule_set_add(&said, must);
        }
    }
}

static void add_other_rules(page *self, const breach *broken, const finding *found) {
    if (broken->effect_of != COPROTO_RULE_NONE) {
        page_take_paragraph(self, "cause",
                            string_printf("likely the breach of %s", coproto_rule_id(broken->effect_of)));
    }
    text ids = {0};
    FOR_EACH_RULE(rule) {
        if (rule != found->rule && rule_set_has(&found->suspects, rule)) {
            text_printf(&ids, "%s%s", ids.length > 0 ? ", " : "a breach of ", coproto_rule_id(rule));
        }
    }
    text_add_string(&ids, ids.length > 0 ? " would look the same" : "");
    page_take_paragraph(self, "or", ids.bytes);
}

static char *place_in_capture(const run_results *results, const finding *found) {
    return string_printf("%s %" PRIu64 ": connection %u, at %.3f s", results->capture.place_name,
                         found->place, found->connection, in_seconds(found->time));
}

static void add_place(page *self, const run_results *results, occurrence shown) {
    const case_result *in = shown.in;
    text place = {0};
    text_add_string(&place, in->file != NULL ? in->file : "");
    if (results->kind == RESULTS_OF_AUDIT) {
        char *within = place_in_capture(results, shown.found);
        text_printf(&place, ", %s", within);
        free(within);
    } else {
        bool has_title = in->title != NULL && *in->title != '\0';
        page_take_paragraph(
            self, "case",
            string_printf("%s%s%s", in->name, has_title ? ": " : "", has_title ? in->title : ""));
        if (in->file != NULL && shown.found->place > 0) {
            text_printf(&place, ":%" PRIu64, shown.found->place);
        }
        if (in->case_file != NULL) {
            text_printf(&place, ", with the row at %s:%u", in->case_file, in->case_line);
        }
    }
    page_field(self, "at", INK_PLAIN, text_string(&place));
    text_free(&place);
}

static void add_wire(page *self, const wire_steps *steps) {
    wire_excerpt excerpt = wire_excerpt_of(steps);
    for (size_t i = 0; i < excerpt.count; i++) {
        page_field(self, i == 0 ? "wire" : "", i + 1 == excerpt.count ? INK_BOLD : INK_PLAIN,
                   excerpt.items[i]);
    }
    wire_excerpt_free(&excerpt);
}

static void add_unreproduced(page *self, const case_result *in) {
    if (in->discovered.capture != NULL) {
        page_take_paragraph(
            self, "note",
            string_printf("It was not reproduced%s. Its capture is %s",
                          in->file != NULL
                              ? ", for want of time or of a new relay, so its script is the whole session"
                              : "",
                          in->discovered.capture));
    }
}

static void add_script(page *self, const short_script *script) {
    text shown = {0};
    size_t lines = 0;
    bool is_cut = false;
    for (const char *line = script->text; *line != '\0'; line += strcspn(line, "\n") + 1) {
        size_t length = strcspn(line, "\n");
        if (length > 0 && ++lines <= SCRIPT_LINES_SHOWN) {
            text_add(&shown, line, length < SCRIPT_BYTES_SHOWN ? length : SCRIPT_BYTES_SHOWN);
            text_add_string(&shown, length > SCRIPT_BYTES_SHOWN ? "...\n" : "\n");
        }
        is_cut |= length > SCRIPT_BYTES_SHOWN;
    }
    if (lines > SCRIPT_LINES_SHOWN) {
        text_printf(&shown, "... and %zu more line%s\n", lines - SCRIPT_LINES_SHOWN,
                    plural(lines - SCRIPT_LINES_SHOWN));
    }
    if (script->file == NULL && (is_cut || lines > SCRIPT_LINES_SHOWN)) {
        text_add_string(&shown, "(--save DIR writes all of it)\n");
    }
    page_field(self, "script", INK_PLAIN, shown.bytes);
    page_field(self, "saved", INK_PLAIN, script->file);
    text_free(&shown);
}

static void add_evidence(page *self, const run_results *results, const breach *broken, occurrence shown) {
    page_paragraph(self, "rule", coproto_rule_text(broken->rule));
    add_other_rules(self, broken, shown.found);
    add_place(self, results, shown);
    page_field(self, "expected", INK_GREEN, shown.found->expected);
    page_field(self, "actual", INK_RED, shown.found->actual);
    add_wire(self, case_result_wire(shown.in, shown.found));
    page_field(self, "output", INK_PLAIN, shown.in->relay_output);
    page_field(self, "rerun", INK_PLAIN, shown.in->rerun);
    if (results->capture.show_command != NULL) {
        char *command = show_command_for(&results->capture, shown.found);
        page_field(self, "show", INK_PLAIN, command);
        free(command);
    }
    const short_script *script = case_result_script(shown.in, broken->rule);
    if (script != NULL) {
        add_script(self, script);
    }
    add_unreproduced(self, shown.in);
}

void page_add_finding(page *self, const run_results *results, const breach *broken, occurrence shown) {
    add_headline(self, results, shown.found, INK_BOLD);
    if (shown.found->in_doubt != COPROTO_RULE_NONE) {
        add_doubt(self, results, shown, shown.in);
    }
    add_evidence(self, results, broken, shown);
}

static void add_other_cases(page *self, const breach *broken, bool all_names) {
    LIST(const char *) names = {0};
    for (size_t i = 1; i < broken->occurrences.count; i++) {
        LIST_ADD(names, broken->occurrences.items[i].in->name);
    }
    if (names.count > 0) {
        text also = {0};
        text_printf(&also, "also in %zu more case%s: ", names.count, plural(names.count));
        text_add_names(&also, names.items, names.count, all_names);
        page_take_paragraph(self, "", also.bytes);
    }
    free(names.items);
}

static void add_block(page *self, const run_results *results, const breach *broken, bool all_names) {
    occurrence shown = broken->occurrences.items[0];
    add_headline(self, results, shown.found, INK_BOLD);
    page_add_doubts(self, results, broken);
    add_evidence(self, results, broken, shown);
    if (results->kind != RESULTS_OF_AUDIT) {
        add_other_cases(self, broken, all_names);
    } else if (results->capture.breaches[broken->rule] > 1) {
        page_take_paragraph(
            self, "broken",
            string_printf("%" PRIu64 " times in all", results->capture.breaches[broken->rule]));
    }
}

void page_add_breach(page *self, const run_results *results, const breach *broken, bool all_names) {
    for (size_t i = 0; i < broken->block_ends.count; i++) {
        breach block = breach_block(broken, i);
        page_printf(self, INK_PLAIN, "%s", i > 0 ? "\n" : "");
        add_block(self, results, &block, all_names);
    }
}

void page_add_effect(page *self, const run_results *results, const breach *effect) {
    occurrence shown = effect->occurrences.items[0];
    page_label(self, "effect");
    add_headline(self, results, shown.found, INK_PLAIN);
    if (results->kind == RESULTS_OF_AUDIT) {
        uint64_t times = results->capture.breaches[effect->rule];
        char *place = place_in_capture(results, shown.found);
        page_take_paragraph(self, "",
                            string_printf("%" PRIu64 " time%s, as at %s", times, plural(times), place));
        free(place);
    } else {
        size_t more = effect->occurrences.count - 1;
        text cases = {0};
        text_printf(&cases, "in %s", shown.in->name);
        if (more > 0) {
            text_printf(&cases, " and %zu more case%s", more, plural(more));
        } else if (results->kind == RESULTS_OF_EXPLORATION && shown.in->file != NULL) {
            text_printf(&cases, ", written as %s", shown.in->file);
        }
        const short_script *script = case_result_script(shown.in, effect->rule);
        if (script != NULL && script->file != NULL) {
            text_printf(&cases, ", shrunk to %s", script->file);
        }
        page_take_paragraph(self, "", cases.bytes);
    }
    page_add_doubts(self, results, effect);
    add_unreproduced(self, shown.in);
}
