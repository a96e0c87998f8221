#include "judge/claims.h"

#include "judge/clients.h"
#include "judge/session.h"

/* Its welcome may still be on the way. */
static bool may_hold(const client *each, uint32_t id) {
    return each->id == id || (each->id == 0 && each->activation.first_try != NEVER);
}

/* A client that became host with no handover was the only active one, so the tries that others had made by
 * then came to nothing. */
static void refute_doubts(judge *self, const client *host) {
    coproto_time first_try = host->activation.first_try;
    if (self->verdict.saw_outsiders) {
        return;
    }
    FOR_EACH_CLIENT_SINCE(self, first_try, other) {
        if (other != host && other->activation.first_try != NEVER && other->leave.earliest != NEVER &&
            other->leave.latest > first_try) {
            return;
        }
    }
    FOR_EACH_CLIENT_SINCE(self, self->now, other) {
        activation *state = &other->activation;
        if (other != host && state->doubt != COPROTO_RULE_NONE && !state->shown &&
            other->last_byte < self->settled && self->settled < first_try) {
            *state = activation_untried();
            note_session_changed(self, other);
        }
    }
}

/* One that is not yet known to be gone, or NULL. */
static client *former_host(const judge *self, const client *host) {
    FOR_EACH_CLIENT_SINCE(self, self->now + 1, each) {
        if (each != host && each->hosting.named != NEVER) {
            return each;
        }
    }
    return NULL;
}

/* Returns whether that is news. */
static bool learn_host(judge *self, client *host, client *recipient, coproto_time moment) {
    host->hosting.told |= host == recipient;
    self->had_host = true;
    if (host->hosting.named <= moment) {
        return false;
    }
    if (host->hosting.named == NEVER && self->settings.watcher.host != NULL) {
        self->settings.watcher.host(self->settings.watcher.user, host->id, moment);
    }
    host->hosting.named = moment;
    note_session_changed(self, host);
    for (client *former; host->leave.earliest > self->now && (former = former_host(self, host)) != NULL;) {
        session_note_gone(self, former);
    }
    refute_doubts(self, host);
    return true;
}

/* A host stays host until it leaves, so a notice that names the next one was made after that. */
static coproto_time earliest_made(const judge *self, const session_claim *claim) {
    coproto_time left = NEVER;
    bool is_known = false;
    if (claim->follows.id == 0) {
        return claim->during.earliest;
    }
    FOR_EACH_CLIENT(self, former) {
        if (former->id == claim->follows.id && former->opened <= claim->follows.at) {
            is_known = true;
            left = earlier(left, former->hosting.named != NEVER ? former->leave.earliest : 0);
        }
    }
    return later(claim->during.earliest, is_known ? earlier(left, claim->during.latest) : 0);
}

static bool may_be_the_host(judge *self, const client *each, const session_claim *claim) {
    return may_hold(each, claim->id) &&
           session_may_be_host(self, each, earliest_made(self, claim), claim->during.latest);
}

static bool may_be_the_leaver(const judge *self, const client *each, const session_claim *claim) {
    coproto_time since = claim->during.earliest;
    return may_hold(each, claim->id) && each->leave.earliest <= claim->during.latest &&
           each->activation.first_try != NEVER &&
           (each->closed == NEVER || each->closed + 2 * late_allowance(self) > since ||
            each->leave.latest > since);
}

static bool holds_the_id(const client *other, const session_claim *claim) {
    coproto_time given = claim->during.latest;
    return other != claim->recipient && other->id == claim->id && other->opened < given &&
           other->leave.earliest > given && claim->recipient->leave.earliest > given;
}

/* Whether this client is one that the claim could be about or, for a denial, one that belies it. */
static bool fits(judge *self, const client *each, const session_claim *claim) {
    switch (claim->kind) {
    case CLAIM_IS_HOST:
        return may_be_the_host(self, each, claim);
    case CLAIM_HAS_LEFT:
        return may_be_the_leaver(self, each, claim);
    case CLAIM_NO_HOST:
        return session_surely_active(self, each, claim->during.earliest, claim->during.latest);
    default:
        return holds_the_id(each, claim);
    }
}

/* Those who had left before then have no part in the claim. A leave may be told of a while after it. */
static coproto_time earliest_concerned(const judge *self, const session_claim *claim) {
    return claim->during.earliest - (claim->kind == CLAIM_HAS_LEFT ? 3 * late_allowance(self) : 0);
}

static unsigned count_fitting(judge *self, const session_claim *claim, client **last) {
    unsigned count = 0;
    FOR_EACH_CLIENT_SINCE(self, earliest_concerned(self, claim), each) {
        if (fits(self, each, claim)) {
            *last = each;
            count++;
        }
    }
    return count;
}

bool claim_holds(judge *self, const session_claim *claim) {
    client *last = NULL;
    switch (claim->kind) {
    case CLAIM_IS_HOST:
    case CLAIM_HAS_LEFT:
        return count_fitting(self, claim, &last) > 0;
    case CLAIM_NO_HOST:
    case CLAIM_ID_IS_FREE:
        return count_fitting(self, claim, &last) == 0;
    case CLAIM_HAD_ROOM:
        return session_count_active(self, claim->during.latest) <= self->settings.limits.max_players;
    case CLAIM_WAS_ANSWERED:
        return claim->recipient->activation.answered || claim->recipient->leave.earliest != NEVER;
    case CLAIM_WAS_CLOSED:
        return claim->recipient->closed != NEVER;
    }
    return true;
}

char *claim_describe_host(judge *self, const session_claim *claim) {
    coproto_time told = claim->during.latest;
    text expected = {0};
    FOR_EACH_CLIENT(self, each) {
        if (each->leave.earliest > told && session_may_be_host(self, each, claim->during.earliest, told)) {
            text_printf(&expected, "%s%s", expected.length == 0 ? "as host, " : " or ",
                        client_label(self, each));
        }
    }
    return expected.length > 0 ? expected.bytes : string_printf("no host");
}

static void learn_leave(judge *self, const session_claim *claim) {
    client *leaver = NULL;
    unsigned candidates = 0;
    FOR_EACH_CLIENT_SINCE(self, earliest_concerned(self, claim), each) {
        if (may_be_the_leaver(self, each, claim)) {
            pairing *pair = client_pairing(claim->recipient, each);
            /* With a reused id, this may be a repeat about the earlier holder. */
            leaver = pair->told_of_leave ? leaver : each;
            pair->told_of_leave = true;
            candidates++;
        }
    }
    if (candidates == 1 && leaver != NULL && leaver->id == claim->id) {
        session_note_gone(self, leaver);
    }
}

client *claim_learn(judge *self, const session_claim *claim) {
    client *host = NULL;
    if (claim->kind == CLAIM_HAS_LEFT) {
        learn_leave(self, claim);
    } else if (claim->kind == CLAIM_IS_HOST) {
        if (count_fitting(self, claim, &host) == 1 && host->id == claim->id) {
            return learn_host(self, host, claim->recipient, claim->during.latest) ? host : NULL;
        }
        claim->recipient->hosting.told |= claim->recipient->id == claim->id;
    }
    return NULL;
}
