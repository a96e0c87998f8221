#include "judge/leaving.h"

#include "judge/attempts.h"
#include "judge/backlog.h"
#include "judge/close_grounds.h"
#include "judge/deferred.h"
#include "judge/host_conduct.h"
#include "judge/sent.h"
#include "judge/session.h"
#include "judge/suspects.h"
#include "judge/timeouts.h"

#include <stdlib.h>

/* The relay may have dropped the client a while before that could be seen. */
static void date_back_leave(judge *self, client *leaver, coproto_time possible_since) {
    coproto_time unseen_since = backlog_arrival(self, leaver) - late_allowance(self);
    session_may_have_left(self, leaver, later(later(leaver->last_served, unseen_since), possible_since));
}

static void note_closed(judge *self, client *leaver, coproto_time handled_from) {
    host_conduct_interrupt(self, leaver);
    leaver->closed = self->now;
    leaver->closed_place = self->place;
    session_set_leave(self, leaver,
                      (time_span){earlier(leaver->leave.earliest, self->now),
                                  earlier(leaver->leave.latest, handled_from + self->settings.deadline)});
    backlog_resume(self, leaver);
    excuse_end(self, leaver, EXCUSE_HELLO_SLOT, NULL, NEVER, leaver->leave.latest);
    deferred_review(self);
}

void leaving_by_client(judge *self, client *leaver) {
    if (leaver->closed != NEVER) {
        return;
    }
    timeouts_check(self, leaver);
    date_back_leave(self, leaver, close_possible_since(self, leaver));
    sent_end(self, leaver);
    note_closed(self, leaver, later(self->now, leaver->traffic.backlog_until));
}

static const sent_line *last_line(const client *sender) {
    const sent_line *last = NULL;
    FOR_EACH_STREAM(i) {
        const stream *lines = &sender->streams[i];
        const sent_line *each = lines->kept.count > 0 ? lines->kept.items[lines->kept.count - 1] : NULL;
        if (each != NULL && (last == NULL || each->sent > last->sent)) {
            last = each;
        }
    }
    return last;
}

/* A connection was closed that had asked to be active, and had a right to. */
static breach refusal_breach(judge *self, const client *leaver) {
    bool others_pending = false;
    bool others_left = !self->settings.fresh_relay;
    FOR_EACH_CLIENT(self, other) {
        others_pending |= other != leaver && other->activation.first_try == NEVER && other->closed == NEVER;
        others_left |= other != leaver && other->closed != NEVER;
    }
    return BREACH(SYMPTOM_CLOSE | symptom_if(session_may_seem_full(self, leaver), SYMPTOM_BY_CAPACITY),
                  "was closed instead of activated, though a slot was free",
                  leaver->activation.said_hello ? COPROTO_SES_2 : COPROTO_SES_3,
                  rule_if(others_pending, COPROTO_SES_5), rule_if(others_left, COPROTO_SES_6),
                  COPROTO_SES_13);
}

static breach groundless_close(judge *self, const client *leaver, const sent_line *recent) {
    const coproto_limits *limits = &self->settings.limits;
    /* A client that has been served since the burst is closed for something else. */
    if (leaver->traffic.excess > 0 && leaver->last_served < leaver->traffic.throttled_until) {
        return BREACH(SYMPTOM_CLOSE, "was closed after a single burst", COPROTO_LIM_8, COPROTO_SES_13);
    }
    if (leaver->activation.first_try == NEVER) {
        bool at_once = self->now - later(leaver->opened, leaver->last_byte) < EARLY_ALLOWANCE;
        return BREACH(SYMPTOM_CLOSE, "was closed while pending, before its time",
                      rule_if(at_once, COPROTO_SES_13), COPROTO_LIM_1, COPROTO_SES_13, COPROTO_SES_5,
                      rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_1),
                      rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_3));
    }
    if (!leaver->activation.shown && recent != NULL && recent->may_activate) {
        return refusal_breach(self, leaver);
    }
    if (has_run_out(self, leaver->opened, limits->idle_timeout) &&
        leaver->last_accepted > leaver->activation.after) {
        return BREACH(SYMPTOM_CLOSE, "was closed as idle, though it had played since", COPROTO_LIM_3,
                      COPROTO_LIM_2, COPROTO_SES_13, COPROTO_WLD_7);
    }
    bool silent = recent == NULL && leaver->outbound.held_length == 0;
    return BREACH(SYMPTOM_CLOSE, "was closed, and no rule allows it", rule_if(silent, COPROTO_LIM_2),
                  COPROTO_SES_13, rule_if(self->flood_until > self->now, COPROTO_LIM_6), COPROTO_WLD_7,
                  rule_if(has_run_out(self, leaver->opened, limits->handshake_timeout), COPROTO_LIM_1),
                  rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_1),
                  rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_3));
}

/* Returns true if a timeout or the capacity allows the close, and notes what that shows. */
static bool is_due_close(judge *self, client *leaver) {
    if (close_for_handshake(self, leaver)) {
        leaver->activation.timed_out = self->now;
        note_exercised(self, COPROTO_LIM_1);
        return true;
    }
    if (!close_for_idling(self, leaver)) {
        return false;
    }
    note_exercised(self, COPROTO_LIM_2);
    coproto_time kept_alive = leaver->last_keep_alive;
    bool is_due = kept_alive == 0 || kept_alive > self->now - late_allowance(self) ||
                  has_run_out(self, kept_alive, self->settings.limits.idle_timeout);
    if (is_due && leaver->last_fault_at > leaver->last_accepted + late_allowance(self) &&
        !has_run_out(self, leaver->last_fault_at, self->settings.limits.idle_timeout)) {
        note_choice(self, CHOICE_IGNORES_REJECTED_ACTIVITY);
    }
    return is_due;
}

static void note_grounds(judge *self, excuse_kind grounds) {
    static const struct {
        excuse_kind grounds;
        choice shown;
        coproto_rule exercised;
    } SHOWS[] = {{EXCUSE_FLOOD, CHOICE_CLOSES_AFTER_EXCESS, COPROTO_LIM_7},
                 {EXCUSE_STALLED, CHOICE_CLOSES_STALLED, COPROTO_RULE_NONE},
                 {EXCUSE_RELAY_FULL, CHOICE_CLOSES_WHEN_FULL, COPROTO_SES_6},
                 {EXCUSE_OVERSIZED_LINE, CHOICE_CLOSES_AFTER_OVERSIZED, COPROTO_RULE_NONE},
                 {EXCUSE_REJECTED_LINE, CHOICE_CLOSES_AFTER_REJECT, COPROTO_RULE_NONE}};
    for (size_t i = 0; i < COUNT_OF(SHOWS); i++) {
        if (SHOWS[i].grounds == grounds) {
            note_choice(self, SHOWS[i].shown);
            note_exercised(self, SHOWS[i].exercised);
        }
    }
}

static breach close_breach(judge *self, const client *leaver, const sent_line *recent) {
    if (close_for_idling(self, leaver)) {
        return BREACH(SYMPTOM_CLOSE, "was closed as idle, though it had sent keepAlive", COPROTO_LIM_11);
    }
    breach broken = groundless_close(self, leaver, recent);
    coproto_rule pointed_to =
        recent != NULL ? suspect_refusal(self, &broken, leaver, recent) : COPROTO_RULE_NONE;
    /* Relays close for size and for rate; for the rest, they mostly drop the line. */
    bool is_limit = pointed_to == COPROTO_FRM_3 || pointed_to == COPROTO_LIM_4 || pointed_to == COPROTO_LIM_6;
    breach_suspect_first(&broken, rule_if(is_limit, pointed_to));
    return broken;
}

static void judge_close(judge *self, client *leaver, const char *how) {
    if (!leaver->greeted) {
        attempt_refused(self, leaver, how);
        return;
    }
    if (leaver->id == 0 || is_due_close(self, leaver)) {
        return;
    }
    const sent_line *recent = last_line(leaver);
    if (recent != NULL && self->now - recent->sent > late_allowance(self)) {
        recent = NULL;
    }
    breach broken = close_breach(self, leaver, recent);
    broken.symptoms |= SYMPTOM_BY_TIMER;
    occasion seen = {.at = leaver, .cause = recent, .expected = "an open connection"};
    if (close_for_capacity(self, leaver) && would_be_finding(self, broken, &seen)) {
        note_choice(self, CHOICE_CLOSES_WHEN_FULL);
        note_exercised(self, COPROTO_SES_6);
        return;
    }
    char *actual = timeouts_describe(self, leaver, how);
    seen.actual = actual;
    const excuse *grounds = report(self, broken, &seen);
    /* With two grounds for it, the close proves neither choice. */
    if (grounds != NULL && (grounds->kind == EXCUSE_RELAY_FULL || !close_for_capacity(self, leaver))) {
        note_grounds(self, grounds->kind);
    }
    free(actual);
}

static void end_by_relay(judge *self, client *leaver, const char *how) {
    timeouts_check(self, leaver);
    leaver->ended_by_relay = true;
    judge_close(self, leaver, how);
    coproto_time since = close_possible_since(self, leaver);
    date_back_leave(self, leaver, since != NEVER ? since : 0);
}

void leaving_announced(judge *self, client *leaver) {
    if (leaver->closed == NEVER && !leaver->ended_by_relay) {
        note_choice(self, CHOICE_SAYS_GOODBYE);
        end_by_relay(self, leaver, "sessionEnded");
        deferred_review(self);
    }
}

void leaving_by_relay(judge *self, client *leaver, bool reset) {
    if (leaver->closed != NEVER) {
        return;
    }
    if (!leaver->ended_by_relay) {
        note_choice(self, reset ? CHOICE_RESETS : CHOICE_CLOSES_SILENTLY);
        /* A client that did not wait for its welcome may be refused a slot by a close that wipes that out.
         * Over messages, nothing shows whether a close lingered. */
        leaver->greeted |= (reset || has_messages(self)) && close_for_capacity(self, leaver);
        end_by_relay(self, leaver, reset ? "a reset" : "a close");
    }
    note_closed(self, leaver, self->now);
}

void leaving_check_presence(judge *self, client *each) {
    if (each->leave.earliest == NEVER || each->leave.latest != NEVER || each->ended_by_relay) {
        return;
    }
    sighting unseen = {
        .symptoms = SYMPTOM_CLOSE | SYMPTOM_NO_CLOSE, .at = each, .when = {self->now, self->now}};
    if (excuse_for(self, &unseen) == NULL) {
        session_set_leave(self, each, (time_span){NEVER, NEVER});
    }
}
