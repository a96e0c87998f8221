#include "judge/debts.h"

#include "judge/attempts.h"
#include "judge/blame.h"
#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/session.h"

typedef struct {
    breach broken;
    const char *expected;
} debt;

static bool is_listening(const client *each, coproto_time since) {
    return each->leave.earliest == NEVER && each->deaf_until < since;
}

static debt activation_debt(judge *self, const client *asker) {
    const activation *state = &asker->activation;
    session_infer(self);
    if (!state->has_room || !is_listening(asker, state->demand.sent) || asker->id == 0) {
        return (debt){NO_BREACH, NULL};
    }
    bool others_pending = false;
    FOR_EACH_CLIENT(self, other) {
        others_pending |= other->activation.tries == 0 && other->closed == NEVER;
    }
    debt owed = {NO_BREACH, NULL};
    if (!state->granted) {
        if (!state->answered) {
            owed =
                (debt){BREACH("got no answer to a hello that a relay should accept", state->demand.promise),
                       "sessionReady"};
        }
    } else if (state->demand.needs_answer && !state->answered) {
        owed = (debt){BREACH("got no answer to its hello, though a slot was free", COPROTO_SES_2,
                             rule_if(others_pending, COPROTO_SES_5), COPROTO_SES_6,
                             rule_if(self->flood_until > self->now, COPROTO_LIM_6)),
                      "sessionReady"};
        blame_traits(&owed.broken, state->demand.traits);
    } else if (!asker->hosting.told &&
               session_must_be_host(self, asker, state->demand.sent, state->demand.done)) {
        bool unproven = !state->shown && !state->said_hello;
        owed = (debt){BREACH("is the first to be active, and was not told that it is host",
                             rule_if(self->had_host, COPROTO_HST_6), COPROTO_HST_1, COPROTO_HST_6,
                             rule_if(others_pending, COPROTO_HST_2), rule_if(unproven, COPROTO_SES_3)),
                      "sessionReady or worldStateHost that names it"};
    }
    return owed;
}

static bool has_heard_of_successor(const judge *self, const client *leaver, const client *recipient) {
    if (recipient->hosting.announced_at < leaver->leave.earliest) {
        return false;
    }
    FOR_EACH_CLIENT(self, other) {
        if (other != leaver && other->id == leaver->id && other->opened > leaver->opened) {
            return true;
        }
    }
    return recipient->hosting.announced_id != leaver->id;
}

typedef enum { NEWS_OF_HOST, NEWS_OF_LEAVE, NEWS_COUNT } news;

static debt leave_debt(judge *self, client *leaver, client *recipient, news which) {
    coproto_time left = leaver->leave.earliest;
    bool was_active = leaver->activation.shown || session_surely_active(self, leaver, left - 1, left - 1);
    if (!was_active || leaver->id == 0 || !is_listening(recipient, left) ||
        !session_surely_active(self, recipient, left, self->now)) {
        return (debt){NO_BREACH, NULL};
    }
    if (which == NEWS_OF_LEAVE) {
        const pairing *pair = client_pairing(recipient, leaver);
        bool told = pair->told_of_leave || pair->id_left_at >= left;
        return (debt){told ? NO_BREACH : BREACH("was not told that @ has left", COPROTO_SES_11),
                      "disconnect, with the leaver's playerId"};
    }
    bool was_host = leaver->hosting.named != NEVER || session_must_be_host(self, leaver, left - 1, left);
    note_exercised(self, was_host ? COPROTO_HST_4 : COPROTO_HST_5);
    bool owed = was_host && !has_heard_of_successor(self, leaver, recipient);
    return (debt){owed ? BREACH("was not told who is host, now that @ has left", COPROTO_HST_4) : NO_BREACH,
                  "worldStateHost"};
}

static coproto_time leave_due(const judge *self, const client *leaver) {
    if (leaver->closed == NEVER || leaver->leave_judged) {
        return NEVER;
    }
    return later(leaver->closed, leaver->ended_by_relay ? 0 : leaver->traffic.backlog_until) +
           self->settings.deadline;
}

static coproto_time next_delivery_due(judge *self, client *sender, stream *lines) {
    if (lines->unpaid < lines->unjudged) {
        lines->unpaid = lines->unjudged;
    }
    for (; lines->unpaid < stream_end(lines); lines->unpaid++) {
        action *sent = stream_at(lines, lines->unpaid);
        FOR_EACH_CLIENT(self, recipient) {
            delivery route = {sender, recipient, sent, lines->unpaid};
            if (!sent->throttled && !delivery_is_overtaken(&route) &&
                delivery_debt(self, &route, false).rule != COPROTO_RULE_NONE) {
                return sent->sent + self->settings.deadline;
            }
        }
    }
    return 0;
}

coproto_time debts_next_due(judge *self, client *each) {
    coproto_time due = 0;
    if (!each->greeted && each->closed == NEVER && !attempt_may_be_refused(self, each)) {
        due = each->opened + self->settings.deadline;
    }
    if (activation_debt(self, each).broken.rule != COPROTO_RULE_NONE) {
        due = later(due, each->activation.demand.sent + self->settings.deadline);
    }
    for (int type = 0; type < COPROTO_GAMEPLAY_TYPES; type++) {
        due = later(due, next_delivery_due(self, each, &each->streams[type]));
    }
    if (leave_due(self, each) != NEVER) {
        FOR_EACH_CLIENT(self, recipient) {
            if (leave_debt(self, each, recipient, NEWS_OF_HOST).broken.rule != COPROTO_RULE_NONE ||
                leave_debt(self, each, recipient, NEWS_OF_LEAVE).broken.rule != COPROTO_RULE_NONE) {
                return later(due, leave_due(self, each));
            }
        }
    }
    return due;
}

/* Notes the OPEN alternative that a line shows by never arriving. */
static void note_refusal(judge *self, const delivery *route) {
    const action *sent = route->sent;
    coproto_rule rule = sent->members.fate_rule;
    if (sent->throttled && delivery_is_overtaken(route) && sent->type != COPROTO_TRANSFORM &&
        sent->type != COPROTO_NPC_STATE && delivery_debt(self, route, true).rule != COPROTO_RULE_NONE) {
        note_choice(self, CHOICE_DROPS_EXCESS);
    } else if ((rule == COPROTO_O_13 || rule == COPROTO_O_14 || rule == COPROTO_O_16) &&
               delivery_debt(self, route, true).rule != COPROTO_RULE_NONE) {
        note_choice(self, rule == COPROTO_O_13   ? CHOICE_REJECTS_BAD_SNAPSHOT
                          : rule == COPROTO_O_14 ? CHOICE_REJECTS_OPTIONAL
                                                 : CHOICE_REJECTS_ODD_JSON);
    }
}

static void collect_copies(judge *self, client *sender, action *sent, size_t position, bool overdue) {
    FOR_EACH_CLIENT(self, recipient) {
        delivery route = {sender, recipient, sent, position};
        if (action_is_paid(sent, recipient)) {
            continue;
        }
        bool overtaken = delivery_is_overtaken(&route);
        if (overdue || overtaken) {
            blame(self, delivery_debt(self, &route, false),
                  &(occasion){.at = recipient,
                              .about = sender,
                              .cause = sent,
                              .missing = true,
                              .actual = overtaken ? "a later packet came, and this one did not" : NULL});
        }
        if (!sent->witnessed && sent->members.fate == COPROTO_MAY_ACCEPT &&
            (sent->flushed <= self->now || overtaken)) {
            note_refusal(self, &route);
        }
    }
}

static void collect_deliveries(judge *self, client *sender, int type, bool end) {
    stream *lines = &sender->streams[type];
    for (; lines->unjudged < stream_end(lines); lines->unjudged++) {
        action *sent = stream_at(lines, lines->unjudged);
        bool overdue = sent->sent <= self->overdue_before;
        if (!overdue && !end) {
            break;
        }
        if (type == OTHER_STREAM) {
            continue;
        }
        collect_copies(self, sender, sent, lines->unjudged, overdue);
        if (session_accepted(self, sender, sent) == YES) {
            sender->last_accepted = later(sender->last_accepted, sent->sent);
        }
        if (type == COPROTO_COMBAT_HIT) {
            combat_retire(sender, sent);
        }
    }
}

static void collect_activation(judge *self, client *asker) {
    activation *state = &asker->activation;
    coproto_time horizon = self->overdue_before;
    if (state->demand.sent <= horizon) {
        debt owed = activation_debt(self, asker);
        blame(self, owed.broken,
              &(occasion){
                  .at = asker, .expected = owed.expected, .missing = true, .place = state->demand.place});
        if (state->active.earliest == NEVER && asker->closed == NEVER) {
            note_choice(self, CHOICE_PENDING_WHEN_FULL);
        }
        session_close_demand(self, asker);
    }
    /* Those who kept it out may be forgotten before it leaves. */
    session_infer(self);
    if (state->first_try < horizon && state->active.earliest > state->first_try) {
        state->first_try = earlier(state->active.earliest, horizon);
    }
}

void debts_collect(judge *self, client *each, bool end) {
    if (!each->greeted && each->closed == NEVER && each->opened <= self->overdue_before) {
        attempt_refused(self, each, NULL);
    }
    /* Before the demand is closed: the transform that made it is judged by it. */
    for (int type = 0; type < STREAM_COUNT; type++) {
        collect_deliveries(self, each, type, end);
    }
    collect_activation(self, each);
    if (leave_due(self, each) - self->settings.deadline <= self->overdue_before) {
        each->leave_judged = true;
        FOR_EACH_CLIENT(self, recipient) {
            for (news which = NEWS_OF_HOST; which < NEWS_COUNT; which++) {
                debt owed = leave_debt(self, each, recipient, which);
                blame(self, owed.broken,
                      &(occasion){.at = recipient,
                                  .about = each,
                                  .expected = owed.expected,
                                  .missing = true,
                                  .place = each->closed_place});
            }
        }
    }
}
