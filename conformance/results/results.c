#include "results/results.h"

#include <stdlib.h>

void run_results_note_signs(run_results *results, coproto_extension_set signs_of) {
    COPROTO_FOR_EACH_EXTENSION(number, signs_of & ~results->signs_of) {
        const coproto_extension *each = coproto_extension_at(number);
        LIST_ADD(
            results->notes,
            string_printf(
                "The relay sent `%s`, so it may have the extension %s. If so, add that to `extensions` in a "
                "profile; without it, the findings may be wrong.",
                each->sign_member != NULL ? each->sign_member : each->sign_type, each->name));
    }
    results->signs_of |= signs_of;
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
    free(results->capture.show_command);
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

uint64_t run_results_packets(const run_results *results, bool of_relay) {
    uint64_t count = 0;
    for (coproto_type type = 0; type < coproto_type_end(); type++) {
        count += results->capture.packets[!of_relay][type];
    }
    return count;
}
