#include "judge/deferred.h"

#include "judge/backlog.h"
#include "judge/close_grounds.h"
#include "judge/session.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEFERRED = 256 };

/* With no grounds for any close, waiting only serves to name the better rule. */
#define SHORT_WAIT (250 * COPROTO_MILLISECOND)

typedef struct deferred_finding {
    session_claim claim;
    coproto_time due; /* NEVER: once the claim's recipient has caught up */
    sighting seen;
    finding found;
    session_claim first_claim; /* `claim` gives way to that of a presumed close */
} deferred_finding;

bool deferred_accept(judge *self, const session_claim *claim) {
    if (!claim_holds(self, claim)) {
        return false;
    }
    client *host = claim_learn(self, claim);
    if (host != NULL) {
        deferred_note_active(self, host, COPROTO_HST_2);
    }
    return true;
}

/* A client that is behind cannot see that it has been closed. Returns one whose close makes the claim true,
 * and takes it as gone. */
static client *presume_dropped(judge *self, const session_claim *claim) {
    FOR_EACH_CLIENT(self, each) {
        time_span known = each->leave;
        if (backlog_is_behind(self, each) && each->closed == NEVER && claim->kind != CLAIM_WAS_ANSWERED) {
            session_may_have_left(self, each, later(each->behind.earliest, each->last_served));
            if (deferred_accept(self, claim)) {
                return each;
            }
            session_set_leave(self, each, known);
        }
    }
    return NULL;
}

static coproto_time wait_for(judge *self, const session_claim *claim) {
    bool likely_explained =
        claim->kind == CLAIM_WAS_ANSWERED || claim->kind == CLAIM_WAS_CLOSED || self->settings.real_traffic;
    FOR_EACH_CLIENT(self, each) {
        likely_explained = likely_explained || (each->closed == NEVER && close_is_possible(self, each));
    }
    return likely_explained ? self->settings.deadline : earlier(SHORT_WAIT, self->settings.deadline);
}

const excuse *deferred_report(judge *self, session_claim claim, breach broken, const occasion *seen) {
    if (!would_be_finding(self, broken, seen)) {
        return report(self, broken, seen);
    }
    if (self->deferred.count == MOST_DEFERRED) {
        self->verdict.unjudged.packets[NOT_JUDGED_FORGOTTEN]++;
        return NULL;
    }
    deferred_finding held = {claim, self->now + wait_for(self, &claim), sighting_of(self, broken, seen),
                             finding_describe(self, broken, seen), claim};
    client *dropped = presume_dropped(self, &claim);
    if (dropped != NULL) {
        held.claim = (session_claim){.kind = CLAIM_WAS_CLOSED, .recipient = dropped};
        held.due = NEVER;
    }
    LIST_ADD(self->deferred, held);
    if (dropped != NULL) {
        deferred_review(self);
    }
    return NULL;
}

static deferred_finding take(judge *self, size_t index) {
    deferred_finding taken = self->deferred.items[index];
    self->deferred.count--;
    memmove(self->deferred.items + index, self->deferred.items + index + 1,
            (self->deferred.count - index) * sizeof taken);
    return taken;
}

/* Learning from one claim can raise and settle others, so each is taken off the list before that. */
void deferred_review(judge *self) {
    for (size_t i = 0; i < self->deferred.count;) {
        if (claim_holds(self, &self->deferred.items[i].claim)) {
            deferred_finding held = take(self, i);
            finding_free(&held.found);
            deferred_accept(self, &held.claim);
            i = 0;
        } else {
            i++;
        }
    }
}

coproto_time deferred_expire(judge *self) {
    coproto_time next = 0;
    for (size_t i = 0; i < self->deferred.count;) {
        coproto_time due = self->deferred.items[i].due;
        client *recipient = self->deferred.items[i].claim.recipient;
        if (due == NEVER ? backlog_is_behind(self, recipient) : due > self->now) {
            next = due == NEVER ? next : later(next, due);
            i++;
            continue;
        }
        deferred_finding held = take(self, i);
        if (due == NEVER && !recipient->ended_by_relay) {
            session_set_leave(self, recipient, (time_span){NEVER, NEVER});
        }
        if (held.first_claim.kind == CLAIM_IS_HOST && held.seen.line_sent == 0) {
            free(held.found.expected);
            held.found.expected = claim_describe_host(self, &held.first_claim);
        }
        /* What is missing may have been lost at any time until now. */
        held.seen.when.latest = held.found.overdue ? self->now : held.seen.when.latest;
        const excuse *used = report_described(self, &held.seen, held.found);
        if (used != NULL && used->stand_in == COPROTO_SES_12 && held.claim.kind == CLAIM_IS_HOST) {
            session_replace_host(self, held.seen.about, held.claim.during.latest);
            deferred_review(self);
            i = 0;
        }
    }
    return next;
}

void deferred_abandon(judge *self) {
    while (self->deferred.count > 0) {
        deferred_finding held = take(self, self->deferred.count - 1);
        report_not_due(self, &held.seen);
        finding_free(&held.found);
    }
}

void deferred_free(judge *self) {
    for (size_t i = 0; i < self->deferred.count; i++) {
        finding_free(&self->deferred.items[i].found);
    }
    free(self->deferred.items);
}

bool deferred_concerns(const judge *self, const client *each) {
    for (size_t i = 0; i < self->deferred.count; i++) {
        const deferred_finding *held = &self->deferred.items[i];
        if (held->claim.recipient == each || held->seen.at == each || held->seen.about == each) {
            return true;
        }
    }
    return false;
}

/* With no capacity given, a relay has at least as many slots as it has been seen to fill. */
static void learn_capacity(judge *self) {
    uint32_t filled = 0;
    FOR_EACH_CLIENT_SINCE(self, self->now, each) {
        filled += each->activation.shown && each->leave.earliest == NEVER && !close_is_possible(self, each);
    }
    if (filled > self->capacity_seen) {
        self->capacity_seen = filled;
        self->changed_since = 0;
    }
}

void deferred_note_active(judge *self, client *each, coproto_rule otherwise) {
    activation *state = &each->activation;
    if (state->shown) {
        return;
    }
    state->shown = true;
    state->proven = earlier(state->proven, self->now);
    if (state->tries == 1) {
        state->after = earlier(state->after, state->first_try);
    }
    note_session_changed(self, each);
    report(
        self,
        BREACH(SYMPTOM_WRONG_SESSION, "was activated by a line that should activate nothing", state->doubt),
        &(occasion){.at = each, .expected = "that it stays pending"});
    session_claim answer = {.kind = CLAIM_WAS_ANSWERED, .recipient = each};
    if (state->said_hello && !state->tried_gameplay && !claim_holds(self, &answer)) {
        deferred_report(
            self, answer,
            BREACH(SYMPTOM_NO_NOTICE | SYMPTOM_BY_DELAY, "is treated as active, but got no sessionReady",
                   otherwise, COPROTO_SES_2, COPROTO_SES_6),
            &(occasion){.at = each, .expected = "sessionReady", .when = {state->first_try, self->now}});
    }
    session_claim room = {.kind = CLAIM_HAD_ROOM, .recipient = each, .during = {self->now, self->now}};
    if (self->settings.limits.max_players == 0) {
        learn_capacity(self);
    } else if (!claim_holds(self, &room)) {
        deferred_report(self, room,
                        BREACH(SYMPTOM_OVER_LIMIT, "was activated on a full relay", COPROTO_SES_6, otherwise),
                        &(occasion){.at = each, .expected = "that it is closed or stays pending"});
    }
}
