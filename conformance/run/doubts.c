#include "run/doubts.h"

#include <stdlib.h>

enum { MOST_REPLAYS = 6 };

/* Adds the steps that the try's doubts turn on. False if there is nothing more to leave out. */
static bool leave_out_more(omissions *left_out, const drive_outcome *tried) {
    bool has_grown = false;
    for (size_t i = 0; i < tried->findings.count; i++) {
        const finding *found = &tried->findings.items[i];
        if (found->in_doubt != COPROTO_RULE_NONE) {
            has_grown |= omissions_add(left_out, &tried->record, &found->suspects, found->doubtful_place);
        }
    }
    return has_grown;
}

static bool has_doubt(const drive_outcome *tried) {
    for (size_t i = 0; i < tried->findings.count; i++) {
        if (tried->findings.items[i].in_doubt != COPROTO_RULE_NONE) {
            return true;
        }
    }
    return false;
}

/* How many steps the reference relay gets through; SIZE_MAX for all. */
static size_t reach_on_reference(const lane *on, const scenario *played, const omissions *left_out) {
    lane reference = lane_on_reference(on);
    text error = {0};
    memory_require(lane_start(&reference, &error));
    play_terms terms = SIMULATED_TERMS;
    terms.left_out = left_out;
    drive_outcome outcome;
    lane_play(&reference, played, terms, &outcome);
    size_t reach = outcome.played_out ? SIZE_MAX : outcome.steps;
    drive_outcome_free(&outcome);
    lane_stop(&reference);
    return reach;
}

/* An expectation that needs what is left out would fail a legal relay. */
static bool can_do_without(const lane *on, const scenario *played, const omissions *left_out) {
    size_t reach = reach_on_reference(on, played, left_out);
    return reach == SIZE_MAX || reach >= reach_on_reference(on, played, NULL);
}

/* An expectation that the whole script met can only have failed for what is left out. */
static bool shows_must(const drive_outcome *whole, const drive_outcome *again) {
    bool was_met = whole->played_out || again->steps < whole->steps;
    return finding_list_first_must(&again->findings) != NULL && !(again->has_own_finding && was_met);
}

static bool is_clean(const drive_outcome *whole, const drive_outcome *again) {
    return !has_doubt(again) && (again->played_out || (!whole->played_out && again->steps > whole->steps));
}

static void take_over(trial *result, trial *again, const omissions *left_out) {
    again->duration += result->duration;
    again->was_out_before = false;
    for (size_t i = 0; i < again->outcome.findings.count; i++) {
        finding *found = &again->outcome.findings.items[i];
        char *noted = string_printf("%s, in a try without %s", found->message, left_out->described.bytes);
        free(found->message);
        found->message = noted;
    }
    trial_free(result);
    *result = *again;
    *again = (trial){0};
}

/* If the rest was played out, the scenario has reached its point. */
static void clear_doubts(drive_outcome *whole, const drive_outcome *again) {
    for (size_t i = 0; i < whole->findings.count; i++) {
        whole->findings.items[i].in_doubt = COPROTO_RULE_NONE;
        whole->findings.items[i].doubtful_place = 0;
    }
    if (again->played_out) {
        free(whole->skipped);
        whole->skipped = NULL;
        whole->played_out = true;
    }
}

bool doubts_play_out(const lane *on, const scenario *played, scenario_player *player, void *user,
                     trial *result) {
    *result = (trial){0};
    bool started = player(user, NULL, result);
    omissions left_out = {0};
    trial again = {0};
    const drive_outcome *last = &result->outcome;
    for (int replays = 0; started && replays < MOST_REPLAYS; replays++) {
        if (last->interrupted || finding_list_first_must(&last->findings) != NULL ||
            !leave_out_more(&left_out, last) || !can_do_without(on, played, &left_out)) {
            break;
        }
        trial_free(&again);
        started = player(user, &left_out, &again);
        last = &again.outcome;
        if (shows_must(&result->outcome, last)) {
            take_over(result, &again, &left_out);
        } else if (is_clean(&result->outcome, last)) {
            clear_doubts(&result->outcome, last);
        }
    }
    if (!started) {
        trial_free(result);
    }
    trial_free(&again);
    omissions_free(&left_out);
    return started;
}
