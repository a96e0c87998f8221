#include "judge/audience.h"

#include "judge/combat.h"
#include "judge/interest.h"
#include "judge/lines.h"
#include "judge/snapshot.h"

/* A packet that sets the scope is judged by that; any other, by the scope that its sender had. */
static relevance relevance_of(judge *self, const delivery *route, time_span during) {
    if (!coproto_describe(route->sent->type)->sets_scope) {
        return interest_of_sender(self, route->sender, route->sent, route->recipient, during, YES);
    }
    scope subject = interest_scope_of(route->sender, &route->sent->members);
    return interest_of_scope(self, &subject, route->recipient, during);
}

static breach irrelevant_copy(judge *self, const delivery *route, time_span during) {
    relevance found = relevance_of(self, route, during);
    if (found.relevant != NO) {
        note_exercised(self, found.reason);
        if (found.reason == COPROTO_O_17 || found.reason == COPROTO_O_20) {
            note_choice(self,
                        found.reason == COPROTO_O_17 ? CHOICE_ZERO_IS_WORLDSPACE : CHOICE_VAGUE_LEGACY_SCOPE);
        }
        return NO_BREACH;
    }
    const coproto_descriptor *type = coproto_describe(route->sent->type);
    if (!type->sets_scope) {
        return BREACH(SYMPTOM_WRONG_RECIPIENT | SYMPTOM_BY_SCOPE | SYMPTOM_BY_SENDERS_SCOPE,
                      "got a packet of @, which is not relevant to it", type->rules.routing, COPROTO_INT_3,
                      COPROTO_INT_5);
    }
    bool stale = interest_stale_scope_explains(self, route->sender, route->sent, route->recipient, YES);
    return BREACH(SYMPTOM_WRONG_RECIPIENT | SYMPTOM_BY_SCOPE,
                  "got a transform of @, which is not relevant to it", rule_if(stale, COPROTO_INT_5),
                  COPROTO_INT_3, COPROTO_INT_5, COPROTO_INT_2, COPROTO_TRN_5);
}

static breach relevant_absence(judge *self, const delivery *route, time_span during) {
    const sent_line *sent = route->sent;
    const coproto_descriptor *type = coproto_describe(sent->type);
    /* Most transforms go to few players, and it takes all of a viewer's scopes to tell NO from MAYBE. */
    if (type->sets_scope && rule_set_has(&self->verdict.exercised, COPROTO_INT_3)) {
        scope subject = interest_scope_of(route->sender, &sent->members);
        if (!interest_may_be_certain(self, &subject, route->recipient, during)) {
            return NO_BREACH;
        }
    }
    relevance found = relevance_of(self, route, during);
    note_exercised(self, rule_if(found.relevant == NO, COPROTO_INT_3));
    if (found.relevant != YES) {
        return NO_BREACH;
    }
    if (!type->sets_scope) {
        return BREACH(SYMPTOM_NO_COPY, "did not get a packet of @, which is relevant to it",
                      type->rules.routing, found.reason, COPROTO_INT_5);
    }
    bool stale = interest_stale_scope_explains(self, route->sender, sent, route->recipient, NO);
    return BREACH(SYMPTOM_NO_COPY, "did not get a transform of @, which is relevant to it",
                  rule_if(stale, COPROTO_INT_5),
                  rule_if(found.reason != COPROTO_INT_1 || sent->witnessed, found.reason),
                  type->rules.routing, found.reason, found.other_reason, COPROTO_INT_5);
}

static breach aimed_copy(judge *self, const delivery *route, time_span during) {
    if (combat_is_hit(route->sent)) {
        return combat_breach(self, route, during);
    }
    /* No rule says whether a client can be its own target. */
    bool is_target = line_is_aimed_at(route->sent, route->recipient) &&
                     route->recipient->activation.active.earliest <= during.latest;
    return BREACH(SYMPTOM_WRONG_RECIPIENT, "got a packet of @, whose target it was not",
                  rule_if(!is_target, coproto_describe(route->sent->type)->rules.routing));
}

static breach aimed_absence(judge *self, const delivery *route, time_span during) {
    if (route->recipient->id == 0 || !line_is_aimed_at(route->sent, route->recipient)) {
        return NO_BREACH;
    }
    return combat_is_hit(route->sent) ? combat_absence(self, route, during)
                                      : BREACH(SYMPTOM_NO_COPY, "did not get a packet that @ had aimed at it",
                                               coproto_describe(route->sent->type)->rules.routing);
}

breach audience_breach(judge *self, const delivery *route, const coproto_packet *received, time_span during,
                       bool as_catch_up) {
    switch (coproto_describe(route->sent->type)->audience) {
    case COPROTO_TO_RELEVANT:
        return irrelevant_copy(self, route, during);
    case COPROTO_TO_TARGET:
        return aimed_copy(self, route, during);
    case COPROTO_TO_ENTRY_BY_ENTRY:
        return snapshot_breach(self, route, received, during, as_catch_up);
    case COPROTO_TO_EVERYONE:
    case COPROTO_TO_NOBODY:
    case COPROTO_TO_MEMBER_BY_MEMBER:
        break;
    }
    return NO_BREACH;
}

breach audience_absence(judge *self, const delivery *route, time_span during) {
    const coproto_descriptor *type = coproto_describe(route->sent->type);
    switch (type->audience) {
    case COPROTO_TO_RELEVANT:
        return relevant_absence(self, route, during);
    case COPROTO_TO_TARGET:
        return aimed_absence(self, route, during);
    case COPROTO_TO_ENTRY_BY_ENTRY:
        return snapshot_absence(self, route, during);
    case COPROTO_TO_EVERYONE:
        return type->sender == COPROTO_SENT_BY_HOST
                   ? BREACH(SYMPTOM_NO_COPY, "did not get a packet of the host, @", type->rules.routing,
                            COPROTO_HST_1, COPROTO_HST_4, COPROTO_HST_5, COPROTO_HST_6)
                   : BREACH(SYMPTOM_NO_COPY, "did not get a packet of @ that is for everyone",
                            type->rules.routing);
    case COPROTO_TO_NOBODY:
    case COPROTO_TO_MEMBER_BY_MEMBER:
        break;
    }
    return NO_BREACH;
}
