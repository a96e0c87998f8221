#include "results/results.h"

#include <stdlib.h>

void run_results_free(run_results *results) {
    for (size_t i = 0; i < results->cases.count; i++) {
        case_result_free(&results->cases.items[i]);
    }
    for (size_t i = 0; i < results->notes.count; i++) {
        free(results->notes.items[i]);
    }
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        free(results->stale_entries.items[i].file);
        free(results->stale_entries.items[i].message);
    }
    free(results->stale_entries.items);
    free(results->cases.items);
    free(results->notes.items);
    free(results->capture.players.items);
    free(results->capture.hosts.items);
    free(results->target);
    *results = (run_results){0};
}

size_t run_results_count(const run_results *results, verdict outcome) {
    size_t count = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        count += results->cases.items[i].outcome == outcome;
    }
    return count;
}

verdict run_results_side_verdict(const run_results *results, bool of_relay) {
    const finding_list *findings = &results->cases.items[0].findings;
    verdict outcome = !of_relay && results->capture.from_runner ? VERDICT_SKIP : VERDICT_PASS;
    for (size_t i = 0; i < findings->count && outcome != VERDICT_FAIL; i++) {
        coproto_rule rule = findings->items[i].rule;
        if (coproto_rule_binds_relay(rule) == of_relay) {
            outcome =
                results->strict || coproto_rule_level(rule) == COPROTO_MUST ? VERDICT_FAIL : VERDICT_WARN;
        }
    }
    return outcome;
}

verdict run_results_verdict(const run_results *results) {
    bool fails = results->stale_entries.count > 0;
    bool warns = false;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *each = &results->cases.items[i];
        fails |= !each->is_known && case_result_breaks(each, results->strict);
        warns |= !each->is_known && each->findings.count > 0;
    }
    if (fails) {
        return VERDICT_FAIL;
    }
    if (results->kind == RESULTS_OF_AUDIT) {
        return run_results_side_verdict(results, true);
    }
    bool tested =
        results->explored.sessions > 0 || run_results_count(results, VERDICT_SKIP) < results->cases.count;
    if (!tested) {
        return VERDICT_SKIP;
    }
    return warns ? VERDICT_WARN : VERDICT_PASS;
}
