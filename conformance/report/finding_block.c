#include "report/finding_block.h"

#include "report/wire_excerpt.h"

#include <inttypes.h>

static void add_rule(page *self, const finding *found) {
    coproto_level level = coproto_rule_level(found->rule);
    page_printf(self, level == COPROTO_MUST ? INK_RED : INK_YELLOW, "%s (%s)", coproto_rule_id(found->rule),
                coproto_level_name(level));
    page_printf(self, INK_BOLD, " %s", found->message);
    page_printf(self, INK_PLAIN, "\n");
    page_paragraph(self, "rule", coproto_rule_text(found->rule));
}

static void add_suspects(page *self, const finding *found) {
    text ids = {0};
    FOR_EACH_RULE(rule) {
        if (rule != found->rule && rule_set_has(&found->suspects, rule)) {
            text_printf(&ids, "%s%s", ids.length > 0 ? ", " : "a breach of ", coproto_rule_id(rule));
        }
    }
    text_add_string(&ids, ids.length > 0 ? " would look the same" : "");
    page_paragraph(self, "or", text_string(&ids));
    text_free(&ids);
}

static void add_case(page *self, const case_result *result, const finding *found) {
    text line = {0};
    text_add_string(&line, result->name);
    if (result->title != NULL && *result->title != '\0') {
        text_printf(&line, ": %s", result->title);
    }
    page_paragraph(self, "case", text_string(&line));

    text_clear(&line);
    text_add_string(&line, result->file != NULL ? result->file : "");
    if (result->file != NULL && found->place > 0) {
        text_printf(&line, ":%" PRIu64, found->place);
    }
    if (result->case_file != NULL) {
        text_printf(&line, ", with the row at %s:%u", result->case_file, result->case_line);
    }
    page_field(self, "at", INK_PLAIN, text_string(&line));
    text_free(&line);
}

static void add_wire(page *self, const transcript *record, const finding *found) {
    wire_excerpt excerpt = wire_excerpt_of(record, found);
    for (size_t i = 0; i < excerpt.count; i++) {
        page_field(self, i == 0 ? "wire" : "", i + 1 == excerpt.count ? INK_BOLD : INK_PLAIN,
                   excerpt.items[i]);
    }
    wire_excerpt_free(&excerpt);
}

void page_add_finding(page *self, const case_result *result, const finding *found) {
    add_rule(self, found);
    add_suspects(self, found);
    add_case(self, result, found);
    page_field(self, "expected", INK_GREEN, found->expected);
    page_field(self, "actual", INK_RED, found->actual);
    add_wire(self, &result->record, found);
    page_field(self, "output", INK_PLAIN, result->relay_output);
    page_field(self, "rerun", INK_PLAIN, result->rerun);
}

ink ink_of(verdict outcome) {
    static const ink INKS[] = {[VERDICT_PASS] = INK_GREEN,
                               [VERDICT_WARN] = INK_YELLOW,
                               [VERDICT_FAIL] = INK_RED,
                               [VERDICT_SKIP] = INK_FAINT};
    return INKS[outcome];
}

void page_verdict(page *self, verdict outcome) {
    page_field(self, "verdict", ink_of(outcome), verdict_in_words(outcome));
}
