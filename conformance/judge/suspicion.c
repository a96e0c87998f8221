#include "judge/suspicion.h"

#include "judge/clients.h"
#include "judge/leaving.h"
#include "judge/session.h"

#include <string.h>

enum { SUSPICION_LIMIT = 256 };

/* With no grounds for any close, waiting only serves to name the better rule. */
#define SHORT_WAIT (250 * COPROTO_MILLISECOND)

/* Its welcome may still be on the way. */
static bool may_hold(const client *each, uint32_t id) {
    return each->id == id || (each->id == 0 && each->activation.first_try != NEVER);
}

/* A client that became host with no handover was the only active one, so the tries that others had made by
 * then came to nothing. */
static void refute_doubts(judge *self, const client *host) {
    coproto_time founded = host->activation.first_try;
    if (self->verdict.saw_outsiders) {
        return;
    }
    FOR_EACH_CLIENT(self, other) {
        if (other != host && other->activation.first_try != NEVER && other->leave.earliest != NEVER &&
            other->leave.latest > founded) {
            return;
        }
    }
    FOR_EACH_CLIENT(self, other) {
        activation *state = &other->activation;
        if (other != host && state->doubt != COPROTO_RULE_NONE && !state->shown &&
            other->last_byte < self->settled && self->settled < founded) {
            *state = activation_untried();
        }
    }
}

static void learn_host(judge *self, client *host, client *recipient, coproto_time moment) {
    host->hosting.told |= host == recipient;
    self->had_host = true;
    if (host->hosting.named <= moment) {
        return;
    }
    if (host->hosting.named == NEVER && self->settings.watcher.host != NULL) {
        self->settings.watcher.host(self->settings.watcher.user, host->id, moment);
    }
    host->hosting.named = moment;
    self->session_changed = true;
    FOR_EACH_CLIENT(self, former) {
        if (former != host && former->hosting.named != NEVER && host->leave.earliest > self->now) {
            leaving_shown(self, former);
        }
    }
    refute_doubts(self, host);
    suspicion_note_active(self, host, COPROTO_HST_2);
}

static bool test_host(judge *self, const suspicion *doubt) {
    client *host = NULL;
    unsigned candidates = 0;
    FOR_EACH_CLIENT(self, each) {
        if (may_hold(each, doubt->id) && session_may_be_host(self, each, doubt->from, doubt->to)) {
            host = each;
            candidates++;
        }
    }
    if (candidates == 1 && host->id == doubt->id) {
        learn_host(self, host, doubt->recipient, doubt->to);
    } else if (candidates > 0 && doubt->recipient->id == doubt->id) {
        doubt->recipient->hosting.told = true;
    }
    return candidates > 0;
}

static bool test_no_host(judge *self, const suspicion *doubt) {
    FOR_EACH_CLIENT(self, each) {
        if (session_surely_active(self, each, doubt->from, doubt->to)) {
            return false;
        }
    }
    return true;
}

static bool test_left(judge *self, const suspicion *doubt) {
    client *leaver = NULL;
    unsigned candidates = 0;
    FOR_EACH_CLIENT(self, each) {
        if (each->id == doubt->id) {
            client_pairing(doubt->recipient, each)->id_left_at = doubt->to;
        }
        if (may_hold(each, doubt->id) && each->leave.earliest <= doubt->to &&
            each->activation.first_try != NEVER &&
            (each->closed == NEVER || each->closed + 2 * late_allowance(self) > doubt->from ||
             each->leave.latest > doubt->from)) {
            pairing *pair = client_pairing(doubt->recipient, each);
            /* With a reused id, this may be a repeat about the earlier holder. */
            if (!pair->told_of_leave) {
                leaver = each;
            }
            pair->told_of_leave = true;
            candidates++;
        }
    }
    if (candidates == 1 && leaver != NULL && leaver->id == doubt->id) {
        leaving_shown(self, leaver);
    }
    return candidates > 0;
}

static bool test_id_free(const judge *self, const suspicion *doubt) {
    FOR_EACH_CLIENT(self, other) {
        if (other != doubt->recipient && other->id == doubt->id && other->opened < doubt->to &&
            other->leave.earliest > doubt->to && doubt->recipient->leave.earliest > doubt->to) {
            return false;
        }
    }
    return true;
}

bool suspicion_test(judge *self, const suspicion *doubt) {
    switch (doubt->unless) {
    case UNLESS_HOST:
        return test_host(self, doubt);
    case UNLESS_NO_HOST:
        return test_no_host(self, doubt);
    case UNLESS_LEFT:
        return test_left(self, doubt);
    case UNLESS_ID_FREE:
        return test_id_free(self, doubt);
    case UNLESS_ROOM:
        return session_count_active(self, doubt->to) <= self->settings.limits.max_players;
    case UNLESS_ANSWERED:
        return doubt->recipient->activation.answered || doubt->recipient->leave.earliest != NEVER ||
               doubt->recipient->deaf_until != 0;
    case UNLESS_CLOSED:
        return doubt->recipient->closed != NEVER;
    }
    return true;
}

void suspicion_raise(judge *self, suspicion doubt, breach broken, const occasion *seen) {
    if (self->suspicions.count == SUSPICION_LIMIT) {
        return;
    }
    bool likely_explained =
        doubt.unless == UNLESS_ANSWERED || doubt.unless == UNLESS_CLOSED || self->settings.real_traffic;
    FOR_EACH_CLIENT(self, each) {
        /* A client that is not reading cannot see that it has been closed. */
        if (each->deaf_until == NEVER && each->closed == NEVER) {
            return;
        }
        likely_explained |= each->closed == NEVER && leaving_is_excused(self, each);
    }
    doubt.due = self->now +
                (likely_explained ? self->settings.deadline : earlier(SHORT_WAIT, self->settings.deadline));
    doubt.found = blame_describe(self, broken, seen);
    LIST_ADD(self->suspicions, doubt);
}

static suspicion take(judge *self, size_t index) {
    suspicion taken = self->suspicions.items[index];
    self->suspicions.count--;
    memmove(self->suspicions.items + index, self->suspicions.items + index + 1,
            (self->suspicions.count - index) * sizeof taken);
    return taken;
}

void suspicions_review(judge *self) {
    for (size_t i = 0; i < self->suspicions.count;) {
        suspicion doubt = self->suspicions.items[i];
        if (suspicion_test(self, &doubt)) {
            doubt = take(self, i);
            finding_free(&doubt.found);
        } else {
            i++;
        }
    }
}

coproto_time suspicions_expire(judge *self) {
    coproto_time next = 0;
    for (size_t i = 0; i < self->suspicions.count;) {
        coproto_time due = self->suspicions.items[i].due;
        if (due <= self->now) {
            blame_record(self, take(self, i).found);
        } else {
            next = later(next, due);
            i++;
        }
    }
    return next;
}

/* With no capacity given, a relay has at least as many slots as it has been seen to fill. */
static void learn_capacity(judge *self) {
    uint32_t filled = 0;
    FOR_EACH_CLIENT(self, each) {
        filled += each->activation.shown && each->leave.earliest == NEVER && !leaving_is_excused(self, each);
    }
    if (filled > self->capacity_seen) {
        self->capacity_seen = filled;
        self->session_changed = true;
    }
}

void suspicion_note_active(judge *self, client *each, coproto_rule otherwise) {
    activation *state = &each->activation;
    if (state->shown) {
        return;
    }
    state->shown = true;
    state->proven = earlier(state->proven, self->now);
    if (state->tries == 1) {
        state->after = earlier(state->after, state->first_try);
    }
    self->session_changed = true;
    if (state->doubt != COPROTO_RULE_NONE) {
        blame(self, BREACH("was activated by a line that should activate nothing", state->doubt),
              &(occasion){.at = each, .expected = "that it stays pending"});
    }
    suspicion unanswered = {.unless = UNLESS_ANSWERED, .recipient = each};
    if (state->said_hello && !state->tried_gameplay && !suspicion_test(self, &unanswered)) {
        suspicion_raise(
            self, unanswered,
            BREACH("is treated as active, but got no sessionReady", otherwise, COPROTO_SES_2, COPROTO_SES_6),
            &(occasion){.at = each, .expected = "sessionReady"});
    }
    suspicion overfull = {.unless = UNLESS_ROOM, .recipient = each, .to = self->now};
    if (self->settings.limits.max_players == 0) {
        learn_capacity(self);
    } else if (!suspicion_test(self, &overfull)) {
        suspicion_raise(self, overfull, BREACH("was activated on a full relay", COPROTO_SES_6, otherwise),
                        &(occasion){.at = each, .expected = "that it is closed or stays pending"});
    }
}
