#include "report/terminal/comparison.h"

#include "report/shared/page.h"

static bool doubts(const named_report *report, coproto_rule rule) {
    rule_set doubted = stored_in_doubt(report->tree);
    return rule_set_has(&doubted, rule);
}

static bool has_row(const report_list *reports, coproto_rule rule) {
    bool has = stored_any_breaks(reports, rule);
    for (size_t i = 0; i < reports->count; i++) {
        has |= doubts(&reports->items[i], rule);
    }
    return has;
}

static void add_rule_row(page *table, const report_list *reports, coproto_rule rule) {
    static const ink INKS[STATE_COUNT] = {[STATE_UNTESTED] = INK_FAINT,
                                          [STATE_HELD] = INK_GREEN,
                                          [STATE_BROKEN] = INK_RED,
                                          [STATE_WARNED] = INK_YELLOW};
    page_printf(table, INK_PLAIN, "\n%-7s %-6s", coproto_rule_id(rule),
                coproto_level_name(coproto_rule_level(rule)));
    for (size_t i = 0; i < reports->count; i++) {
        rule_state state = stored_rule_state(reports->items[i].tree, rule);
        bool is_doubted = doubts(&reports->items[i], rule);
        page_printf(table, is_doubted ? INK_YELLOW : INKS[state], "%10s",
                    is_doubted ? "in doubt" : rule_state_name(state));
    }
}

void report_comparison(FILE *out, const report_list *reports) {
    page table = page_for(out);
    for (size_t i = 0; i < reports->count; i++) {
        page_printf(&table, INK_PLAIN, "%zu  %s: %s\n", i + 1, reports->items[i].name,
                    stored_subject(reports->items[i].tree));
    }
    page_printf(&table, INK_PLAIN, "\n%14s", "");
    for (size_t i = 0; i < reports->count; i++) {
        page_printf(&table, INK_BOLD, "%10zu", i + 1);
    }
    page_printf(&table, INK_PLAIN, "\n%-14s", "verdict");
    for (size_t i = 0; i < reports->count; i++) {
        verdict outcome = stored_verdict(reports->items[i].tree);
        page_printf(&table, ink_of(outcome), "%10s", verdict_name(outcome));
    }
    FOR_EACH_RULE(rule) {
        if (has_row(reports, rule)) {
            add_rule_row(&table, reports, rule);
        }
    }
    fprintf(out, "%s\n", text_string(&table.content));
    text_free(&table.content);
}
