#include "judge/owed_notices.h"

#include "judge/attempts.h"
#include "judge/clients.h"
#include "judge/findings.h"
#include "judge/session.h"
#include "judge/suspects.h"

enum { MISSING = SYMPTOM_NO_NOTICE | SYMPTOM_BY_DELAY };

/* What is wrong if it does not come. */
typedef struct {
    breach broken;
    occasion seen;
} owed_notice;

static bool awaits_welcome(const judge *self, const client *each) {
    return !each->greeted && each->closed > each->opened + self->settings.deadline;
}

/* A leave ends what is owed. But a deadline can outlast the handshake timeout, and a relay that has had half
 * of that time to answer does not get out of it by closing. */
static bool leave_ends_demand(const judge *self, const client *asker, coproto_time due) {
    coproto_time timeout = self->settings.limits.handshake_timeout;
    coproto_time waited_until = earlier(asker->activation.timed_out, asker->opened + timeout);
    return asker->leave.earliest <= due && waited_until - timeout / 2 < asker->activation.demand.sent;
}

static owed_notice owed_for_demand(judge *self, client *asker) {
    const activation *state = &asker->activation;
    time_span waited = {state->demand.sent, state->demand.sent + self->settings.deadline};
    owed_notice owed = {
        .seen = {.at = asker, .expected = "sessionReady", .place = state->demand.place, .when = waited}};
    session_infer(self);
    if (!state->has_room || leave_ends_demand(self, asker, waited.latest) || asker->id == 0) {
        return owed;
    }
    bool others_pending = false;
    FOR_EACH_CLIENT_SINCE(self, self->now, other) {
        others_pending |= other->activation.tries == 0 && other->closed == NEVER;
    }
    if (!state->granted) {
        owed.broken = BREACH(MISSING, "got no answer to a hello that a relay should accept",
                             rule_if(!state->answered, state->demand.promise));
    } else if (state->demand.needs_answer && !state->answered) {
        owed.broken = BREACH(MISSING | symptom_if(session_may_seem_full(self, asker), SYMPTOM_BY_CAPACITY),
                             "got no answer to its hello, though a slot was free", COPROTO_SES_2,
                             rule_if(others_pending, COPROTO_SES_5), COPROTO_SES_6,
                             rule_if(self->flood_until > self->now, COPROTO_LIM_6));
        suspect_traits(&owed.broken, state->demand.traits);
    } else if (!asker->hosting.told &&
               session_must_be_host(self, asker, state->demand.sent, state->demand.done)) {
        bool unproven = !state->shown && !state->said_hello;
        owed.broken = BREACH(MISSING, "is the first to be active, and was not told that it is host",
                             rule_if(self->had_host, COPROTO_HST_6), COPROTO_HST_1, COPROTO_HST_6,
                             rule_if(others_pending, COPROTO_HST_2), rule_if(unproven, COPROTO_SES_3));
        owed.seen.expected = "sessionReady or worldStateHost that names it";
    }
    return owed;
}

static bool has_heard_of_successor(const judge *self, const client *leaver, const client *recipient) {
    if (recipient->hosting.last_notice.at < leaver->leave.earliest) {
        return false;
    }
    FOR_EACH_CLIENT(self, other) {
        if (other != leaver && other->id == leaver->id && other->opened > leaver->opened) {
            return true;
        }
    }
    return recipient->hosting.last_notice.id != leaver->id;
}

static coproto_time leave_due(const judge *self, const client *leaver) {
    if (leaver->closed == NEVER || leaver->leave_judged) {
        return NEVER;
    }
    return later(leaver->closed, leaver->ended_by_relay ? 0 : leaver->traffic.backlog_until) +
           self->settings.deadline;
}

typedef enum { NEWS_OF_HOST, NEWS_OF_LEAVE, NEWS_COUNT } news;

/* A recipient that stayed until it was due is owed it, even if it has left since. */
static owed_notice owed_for_leave(judge *self, client *leaver, client *recipient, news which,
                                  coproto_time due) {
    coproto_time left = leaver->leave.earliest;
    owed_notice owed = {
        .seen = {.at = recipient, .about = leaver, .place = leaver->closed_place, .when = {left, due}}};
    bool was_active = leaver->activation.shown || session_surely_active(self, leaver, left - 1, left - 1);
    if (!was_active || leaver->id == 0 || !session_surely_active(self, recipient, left, due)) {
        return owed;
    }
    if (which == NEWS_OF_LEAVE) {
        const pairing *pair = client_pairing(recipient, leaver);
        bool told = pair->told_of_leave || pair->id_left_at >= left;
        owed.broken = BREACH(MISSING, "was not told that @ has left", rule_if(!told, COPROTO_SES_11));
        owed.seen.expected = "disconnect, with the leaver's playerId";
        return owed;
    }
    bool was_host = leaver->hosting.named != NEVER || session_must_be_host(self, leaver, left - 1, left);
    note_exercised(self, was_host ? COPROTO_HST_4 : COPROTO_HST_5);
    owed.broken = BREACH(
        MISSING | SYMPTOM_BY_HOST | SYMPTOM_BY_ELECTION, "was not told who is host, now that @ has left",
        rule_if(was_host && !has_heard_of_successor(self, leaver, recipient), COPROTO_HST_4));
    owed.seen.expected = "worldStateHost";
    return owed;
}

static bool is_awaited(judge *self, owed_notice owed) {
    return is_worth_awaiting(self, owed.broken, &owed.seen);
}

coproto_time owed_notices_due(judge *self, client *each) {
    coproto_time due = 0;
    if (awaits_welcome(self, each) && !attempt_may_be_refused(self, each)) {
        due = each->opened + self->settings.deadline;
    }
    if (is_awaited(self, owed_for_demand(self, each))) {
        due = later(due, each->activation.demand.sent + self->settings.deadline);
    }
    coproto_time news_due = leave_due(self, each);
    if (news_due == NEVER) {
        return due;
    }
    FOR_EACH_CLIENT_SINCE(self, news_due, recipient) {
        for (news which = NEWS_OF_HOST; which < NEWS_COUNT; which++) {
            if (is_awaited(self, owed_for_leave(self, each, recipient, which, news_due))) {
                return later(due, news_due);
            }
        }
    }
    return due;
}

static void collect_welcome(judge *self, client *opener, bool end) {
    if (!awaits_welcome(self, opener)) {
        return;
    }
    if (opener->opened <= self->overdue_before) {
        attempt_refused(self, opener, NULL);
    } else if (end && !attempt_may_be_refused(self, opener)) {
        self->verdict.unjudged.packets[NOT_JUDGED_NOT_DUE]++;
    }
}

static void collect_answer(judge *self, client *asker, bool end) {
    activation *state = &asker->activation;
    coproto_time horizon = self->overdue_before;
    bool overdue = state->demand.sent <= horizon;
    if (overdue || end) {
        owed_notice owed = owed_for_demand(self, asker);
        report_if_due(self, owed.broken, &owed.seen, overdue);
    }
    if (overdue) {
        if (state->active.earliest == NEVER && asker->closed == NEVER) {
            note_choice(self, CHOICE_PENDING_WHEN_FULL);
        }
        session_close_demand(self, asker);
    }
    /* Those who kept it out may be forgotten before it leaves. */
    if (state->first_try < horizon && !state->shown) {
        session_infer(self);
        state->first_try = later(state->first_try, earlier(state->active.earliest, horizon));
    }
}

static void collect_news(judge *self, client *leaver, bool end) {
    coproto_time due = leave_due(self, leaver);
    bool overdue = due - self->settings.deadline <= self->overdue_before;
    if (due == NEVER || !(overdue || end)) {
        return;
    }
    leaver->leave_judged = true;
    FOR_EACH_CLIENT_SINCE(self, due, recipient) {
        for (news which = NEWS_OF_HOST; which < NEWS_COUNT; which++) {
            owed_notice owed = owed_for_leave(self, leaver, recipient, which, due);
            report_if_due(self, owed.broken, &owed.seen, overdue);
        }
    }
}

void owed_notices_collect(judge *self, client *each, bool end) {
    collect_welcome(self, each, end);
    collect_answer(self, each, end);
    collect_news(self, each, end);
}
