#include "report/shared/verdict_basis.h"

#include "report/shared/wording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The capacity at which no built-in scenario is skipped for want of room. */
enum { ROOM_FOR_ALL_CASES = 8 };

static void add_remedy(text *remedies, bool applies, const char *remedy) {
    if (applies) {
        text_printf(remedies, "%s%s", remedies->length > 0 ? ", and " : "", remedy);
    }
}

static bool a_skip_asks_for(const run_results *results, const char *words) {
    for (size_t i = 0; i < results->cases.count; i++) {
        const char *reason = results->cases.items[i].skip_reason;
        if (reason != NULL && strstr(reason, words) != NULL) {
            return true;
        }
    }
    return false;
}

static void add_case_remedies(text *remedies, const run_results *results) {
    bool any_blocked = false;
    bool any_unreached = false;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *each = &results->cases.items[i];
        any_blocked |= each->is_blocked;
        any_unreached |= each->outcome == VERDICT_SKIP && !each->is_blocked;
    }
    uint32_t capacity = results->limits.max_players;
    add_remedy(remedies, any_blocked, "mend the failure that stopped the run");
    add_remedy(remedies, results->scope.slow_left_out > 0, "run without --quick");
    add_remedy(remedies, a_skip_asks_for(results, "--max-players"),
               "give the relay's capacity with --max-players");
    if (any_unreached && capacity > 0 && capacity < ROOM_FOR_ALL_CASES) {
        char *room = string_printf("raise the relay's capacity and --max-players to %d", ROOM_FOR_ALL_CASES);
        add_remedy(remedies, true, room);
        free(room);
    }
    add_remedy(remedies, a_skip_asks_for(results, "source address"),
               "allow a second source address (a relay on 127.0.0.1, without --one-address)");
    add_remedy(remedies, a_skip_asks_for(results, "too few relays"),
               "give the selector '*', which plays the cases that too few relays left no time for");
    add_remedy(remedies, a_skip_asks_for(results, "--patience"), "raise --patience");
}

static void add_remedies(text *out, const run_results *results, const rule_standing *standing) {
    text remedies = {0};
    if (results->kind == RESULTS_OF_SCENARIOS) {
        add_case_remedies(&remedies, results);
    } else {
        add_remedy(&remedies, results->limits.max_players == 0,
                   "give the relay's capacity with --max-players");
    }
    bool is_traffic = results->kind != RESULTS_OF_SCENARIOS || results->scope.played == PLAYED_CAPTURES;
    add_remedy(&remedies, is_traffic && !rule_set_is_empty(&standing->untested), "use 'relaycheck run'");
    if (remedies.length > 0) {
        text_printf(out, "; to test more, %s", remedies.bytes);
    }
    text_free(&remedies);
}

static void add_rules(text *out, const run_results *results, const rule_standing *standing) {
    size_t held = rule_count(&standing->held);
    size_t untested = rule_count(&standing->untested);
    bool is_all = untested == 0 && rule_set_is_empty(&standing->broken);
    text_printf(out, "%s%zu rule%s held", is_all ? "all " : "", held, plural(held));
    if (results->scope.played == PLAYED_SELECTION) {
        text_add_string(out, "; only the selection was played");
    } else if (results->scope.played == PLAYED_INPUTS) {
        text_add_string(out, "; only a parser was tested");
    } else if (results->scope.shards > 1) {
        text_printf(out, "; only one shard of %lu was played", results->scope.shards);
    } else if (untested > 0) {
        text_printf(out, ", %zu untested", untested);
        if (untested <= UNTESTED_SHOWN) {
            text_add_string(out, " (");
            text_add_rule_ids(out, &standing->untested, " ");
            text_add_string(out, ")");
        }
    }
}

static void add_count(text *out, uint64_t count, const char *noun, const char *fate) {
    if (count > 0) {
        text_printf(out, "; %" PRIu64 " %s%s %s", count, noun, plural(count), fate);
    }
}

char *verdict_basis(const run_results *results, const rule_standing *standing) {
    text basis = {0};
    conclusion reached = conclusion_of(results);
    if (reached.shortfall != NULL) {
        text_add_string(&basis, reached.shortfall);
        if (results->kind != RESULTS_OF_SCENARIOS) {
            return basis.bytes;
        }
        text_add_string(&basis, "; ");
    }
    add_rules(&basis, results, standing);
    size_t known = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        known += results->cases.items[i].is_known;
    }
    add_count(&basis, known, "case", "excused as known");
    add_count(&basis, run_results_count(results, VERDICT_SKIP), "case", "skipped");
    add_count(&basis, results->scope.slow_left_out, "slow case", "left out");
    add_count(&basis, results->parsed.left_out, "fixed input", "left out");
    if (results->kind == RESULTS_OF_AUDIT) {
        add_count(&basis, not_judged_total(&results->unjudged), "packet", "not judged");
    }
    if (results->cases.count == 0) {
        add_count(&basis, results->explored.failed_sessions, "session", "ended at an unconfirmed fault");
    }
    add_remedies(&basis, results, standing);
    return basis.bytes;
}

char *verdict_line(const run_results *results, const rule_standing *standing) {
    char *basis = verdict_basis(results, standing);
    char *line = verdict_in_words(run_results_verdict(results), &standing->in_doubt, basis);
    free(basis);
    return line;
}
