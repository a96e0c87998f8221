#include "run/loss_replays.h"

#include <stdlib.h>

/* In bits: what a small packet has after six plays, or where its rule is known to be broken, after two. One
 * more play gives the finding. */
enum { EVIDENCE_OF_A_FAULT = 19, EVIDENCE_OF_A_KNOWN_FAULT = 6 };

/* Those that this play missed too, with their evidence so far. */
static loss_list missed_again(const loss_list *before, const loss_list *now) {
    loss_list again = {0};
    for (size_t i = 0; i < now->count; i++) {
        possible_loss each = now->items[i];
        const possible_loss *earlier_miss = before != NULL ? loss_find(before, each.name) : NULL;
        if (before == NULL || earlier_miss != NULL) {
            each.evidence += earlier_miss != NULL ? earlier_miss->evidence : 0;
            LIST_ADD(again, each);
        }
    }
    return again;
}

static void rule_out_loss(const lane *on, const loss_list *missed, loss_list *not_lost) {
    for (size_t i = 0; i < missed->count; i++) {
        const possible_loss *each = &missed->items[i];
        if (each->evidence >=
            (on->tally->is_confirmed[each->rule] ? EVIDENCE_OF_A_KNOWN_FAULT : EVIDENCE_OF_A_FAULT)) {
            LIST_ADD(*not_lost, *each);
        }
    }
}

static bool is_final(const trial *result) {
    return result->outcome.interrupted || result->relay != RELAY_SERVING ||
           finding_list_first_must(&result->outcome.findings) != NULL;
}

bool loss_replays_play(lane *on, const scenario *played, play_terms terms, loss_list *not_lost, trial *result,
                       text *error) {
    terms.not_lost = *not_lost;
    trial_play(on, played, terms, result);
    loss_list missed = missed_again(NULL, &result->outcome.losses);
    bool started = true;
    while (started && missed.count > 0 && !is_final(result)) {
        rule_out_loss(on, &missed, not_lost);
        terms.not_lost = *not_lost;
        trial_free(result);
        started = trial_prepare(on, played, error);
        if (started) {
            trial_play(on, played, terms, result);
        }
        loss_list again = missed_again(&missed, &result->outcome.losses);
        free(missed.items);
        missed = again;
    }
    free(missed.items);
    return started;
}
