#include "results/results.h"

#include <stdlib.h>

void case_result_free(case_result *result) {
    free(result->name);
    free(result->title);
    free(result->file);
    free(result->case_file);
    free(result->rerun);
    free(result->skip_reason);
    free(result->relay_output);
    finding_list_free(&result->findings);
    transcript_free(&result->record);
    *result = (case_result){0};
}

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

bool case_result_breaks(const case_result *result, bool strict) {
    return result->outcome == VERDICT_FAIL || (strict && result->outcome == VERDICT_WARN);
}

bool run_results_failed(const run_results *results) {
    for (size_t i = 0; i < results->cases.count; i++) {
        if (case_result_breaks(&results->cases.items[i], results->strict) &&
            !results->cases.items[i].is_known) {
            return true;
        }
    }
    return results->stale_entries.count > 0;
}

verdict run_results_verdict(const run_results *results) {
    if (run_results_failed(results)) {
        return VERDICT_FAIL;
    }
    for (size_t i = 0; i < results->cases.count; i++) {
        if (results->cases.items[i].outcome == VERDICT_WARN && !results->cases.items[i].is_known) {
            return VERDICT_WARN;
        }
    }
    return run_results_count(results, VERDICT_SKIP) < results->cases.count ? VERDICT_PASS : VERDICT_SKIP;
}

const char *verdict_name(verdict outcome) {
    static const char *const NAMES[] = {
        [VERDICT_PASS] = "pass", [VERDICT_WARN] = "warn", [VERDICT_FAIL] = "fail", [VERDICT_SKIP] = "skip"};
    return NAMES[outcome];
}

const char *verdict_in_words(verdict outcome) {
    static const char *const WORDS[] = {
        [VERDICT_PASS] = "PASS",
        [VERDICT_WARN] = "PASS, with warnings: a SHOULD is broken, which --strict would fail",
        [VERDICT_FAIL] = "FAIL",
        [VERDICT_SKIP] = "UNTESTED: no case reached its point"};
    return WORDS[outcome];
}
