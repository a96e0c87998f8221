#include "judge/leaving.h"

#include "judge/attempts.h"
#include "judge/blame.h"
#include "judge/reign.h"
#include "judge/sent.h"
#include "judge/session.h"
#include "judge/suspicion.h"

#include <stdlib.h>

static bool has_run_out(const judge *self, coproto_time since, coproto_time timeout) {
    return self->now >= since + timeout - EARLY_ALLOWANCE;
}

static bool is_handshake_over(judge *self, const client *each) {
    session_infer(self);
    coproto_time timeout = self->settings.limits.handshake_timeout;
    return !each->activation.shown && has_run_out(self, each->opened, timeout) &&
           each->activation.active.latest >= each->opened + timeout - EARLY_ALLOWANCE;
}

static bool may_be_refused(judge *self, const client *each) {
    session_infer(self);
    return each->activation.first_try != NEVER && each->activation.active.latest == NEVER &&
           each->activation.doubt == COPROTO_RULE_NONE && !each->activation.has_room;
}

static bool is_idle(const judge *self, const client *each) {
    return has_run_out(self, each->last_accepted, self->settings.limits.idle_timeout);
}

static bool has_standing_grounds(judge *self, const client *each) {
    return each->traffic.flooded || each->has_stalled || each->asked_to_leave ||
           is_handshake_over(self, each) || may_be_refused(self, each) || is_idle(self, each);
}

bool leaving_is_excused(judge *self, const client *each) {
    return each->rejected.until >= self->now || each->frowned_on.until >= self->now ||
           has_standing_grounds(self, each);
}

/* The relay may have dropped the client a while before that could be seen. */
static void date_back_leave(judge *self, client *leaver) {
    coproto_time earliest = later(leaver->last_served, self->now - late_allowance(self));
    if (leaver->has_stalled) {
        earliest = leaver->last_served;
    } else if (leaver->rejected.until >= self->now && leaver->frowned_on.until < self->now &&
               !has_standing_grounds(self, leaver)) {
        earliest = later(earliest, leaver->rejected.since);
    }
    leaver->leave.earliest = earlier(leaver->leave.earliest, earliest);
    self->session_changed = true;
}

static void note_closed(judge *self, client *leaver, coproto_time handled_from) {
    reign_interrupt(self, leaver);
    leaver->closed = self->now;
    leaver->closed_place = self->place;
    leaver->leave.earliest = earlier(leaver->leave.earliest, self->now);
    leaver->leave.latest = earlier(leaver->leave.latest, handled_from + self->settings.deadline);
    if (leaver->deaf_until == NEVER) {
        self->stall_until = self->now + 2 * late_allowance(self);
    }
    self->session_changed = true;
    suspicions_review(self);
}

void leaving_by_client(judge *self, client *leaver) {
    if (leaver->closed != NEVER) {
        return;
    }
    if (leaving_is_excused(self, leaver)) {
        date_back_leave(self, leaver);
    }
    sent_end(self, leaver);
    note_closed(self, leaver, later(self->now, leaver->traffic.backlog_until));
}

static const action *last_line(const client *sender) {
    const action *last = NULL;
    for (int i = 0; i < STREAM_COUNT; i++) {
        const stream *lines = &sender->streams[i];
        const action *each = lines->kept.count > 0 ? lines->kept.items[lines->kept.count - 1] : NULL;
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
    return BREACH("was closed instead of activated, though a slot was free",
                  leaver->activation.said_hello ? COPROTO_SES_2 : COPROTO_SES_3,
                  rule_if(others_pending, COPROTO_SES_5), rule_if(others_left, COPROTO_SES_6),
                  COPROTO_SES_13);
}

static breach unexcused_breach(judge *self, const client *leaver, const action *recent) {
    const coproto_limits *limits = &self->settings.limits;
    if (leaver->traffic.excess > 0) {
        return BREACH("was closed after a single burst", COPROTO_LIM_8, COPROTO_SES_13);
    }
    if (leaver->activation.first_try == NEVER) {
        bool at_once = self->now - later(leaver->opened, leaver->last_byte) < EARLY_ALLOWANCE;
        return BREACH("was closed while pending, before its time", rule_if(at_once, COPROTO_SES_13),
                      COPROTO_LIM_1, COPROTO_SES_13, COPROTO_SES_5,
                      rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_1),
                      rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_3));
    }
    if (!leaver->activation.shown && recent != NULL && recent->may_activate) {
        return refusal_breach(self, leaver);
    }
    if (has_run_out(self, leaver->opened, limits->idle_timeout) &&
        leaver->last_accepted > leaver->activation.after) {
        return BREACH("was closed as idle, though it had played since", COPROTO_LIM_3, COPROTO_LIM_2,
                      COPROTO_SES_13, COPROTO_WLD_7);
    }
    bool silent = recent == NULL && leaver->outbound.held_length == 0;
    return BREACH("was closed, and no rule allows it", rule_if(silent, COPROTO_LIM_2), COPROTO_SES_13,
                  rule_if(self->flood_until > self->now, COPROTO_LIM_6), COPROTO_WLD_7,
                  rule_if(has_run_out(self, leaver->opened, limits->handshake_timeout), COPROTO_LIM_1),
                  rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_1),
                  rule_if(leaver->outbound.held_length > 0, COPROTO_FRM_3));
}

/* Notes which OPEN alternative the close shows. Returns false if the relay had no grounds. */
static bool accept_grounds(judge *self, const client *leaver) {
    if (leaver->traffic.flooded) {
        note_choice(self, CHOICE_CLOSES_AFTER_EXCESS);
        note_exercised(self, COPROTO_LIM_7);
    } else if (leaver->has_stalled) {
        note_choice(self, CHOICE_CLOSES_STALLED);
    } else if (is_handshake_over(self, leaver)) {
        note_exercised(self, COPROTO_LIM_1);
    } else if (leaver->rejected.until >= self->now && !is_idle(self, leaver)) {
        if (leaver->rejected.rule == COPROTO_O_11) {
            note_choice(self, CHOICE_CLOSES_WHEN_FULL);
        } else if (!leaver->asked_to_leave) {
            note_choice(self, leaver->rejected.rule == COPROTO_FRM_4 || leaver->rejected.rule == COPROTO_O_2
                                  ? CHOICE_CLOSES_AFTER_OVERSIZED
                                  : CHOICE_CLOSES_AFTER_REJECT);
        }
    } else if (may_be_refused(self, leaver)) {
        note_choice(self, CHOICE_CLOSES_WHEN_FULL);
        note_exercised(self, COPROTO_SES_6);
    } else {
        return leaver->asked_to_leave;
    }
    return true;
}

static void judge_close(judge *self, client *leaver, const char *how) {
    if (!leaver->greeted) {
        attempt_refused(self, leaver, how);
        return;
    }
    if (leaver->id == 0 || accept_grounds(self, leaver)) {
        return;
    }
    const action *recent = last_line(leaver);
    if (recent != NULL && self->now - recent->sent > late_allowance(self)) {
        recent = NULL;
    }
    breach broken;
    if (is_idle(self, leaver)) {
        note_exercised(self, COPROTO_LIM_2);
        if (leaver->last_keep_alive == 0 || leaver->last_keep_alive > self->now - late_allowance(self) ||
            has_run_out(self, leaver->last_keep_alive, self->settings.limits.idle_timeout)) {
            if (leaver->rejected.since > leaver->last_accepted + late_allowance(self)) {
                note_choice(self, CHOICE_IGNORES_REJECTED_ACTIVITY);
            }
            return;
        }
        broken = BREACH("was closed as idle, though it had sent keepAlive", COPROTO_LIM_11);
    } else if (leaver->frowned_on.until >= self->now) {
        broken = BREACH("was closed for a line that a relay should take", leaver->frowned_on.rule);
    } else {
        broken = unexcused_breach(self, leaver, recent);
        coproto_rule likelier =
            recent != NULL ? blame_refusal(self, &broken, leaver, recent) : COPROTO_RULE_NONE;
        if (likelier == COPROTO_FRM_3 || likelier == COPROTO_LIM_4 || likelier == COPROTO_LIM_6) {
            broken.rule = likelier;
        }
    }
    char *actual = string_printf("%s, %.1f s after it was opened and %.1f s after its last byte", how,
                                 (double)(self->now - leaver->opened) / COPROTO_SECOND,
                                 (double)(self->now - leaver->last_byte) / COPROTO_SECOND);
    blame(self, broken,
          &(occasion){.at = leaver, .cause = recent, .expected = "an open connection", .actual = actual});
    free(actual);
}

static void end_by_relay(judge *self, client *leaver, const char *how) {
    leaver->ended_by_relay = true;
    judge_close(self, leaver, how);
    date_back_leave(self, leaver);
}

void leaving_announced(judge *self, client *leaver) {
    if (leaver->closed == NEVER && !leaver->ended_by_relay) {
        note_choice(self, CHOICE_SAYS_GOODBYE);
        end_by_relay(self, leaver, "sessionEnded");
        suspicions_review(self);
    }
}

void leaving_by_relay(judge *self, client *leaver, bool reset) {
    if (leaver->closed != NEVER) {
        return;
    }
    if (!leaver->ended_by_relay) {
        note_choice(self, reset ? CHOICE_RESETS : CHOICE_CLOSES_SILENTLY);
        end_by_relay(self, leaver, reset ? "a reset" : "a close");
    }
    note_closed(self, leaver, self->now);
}

void leaving_shown(judge *self, client *leaver) {
    if (leaver->leave.latest > self->now) {
        leaver->leave.latest = self->now;
        self->session_changed = true;
    }
}

static breach overdue_timeout(judge *self, const client *each) {
    const coproto_limits *limits = &self->settings.limits;
    coproto_time handshake_end = each->opened + limits->handshake_timeout + late_allowance(self);
    session_infer(self);
    if (self->now > handshake_end && !each->activation.shown) {
        if (each->activation.active.earliest > handshake_end) {
            return BREACH("is still pending, and was not closed", COPROTO_LIM_1,
                          rule_if(each->activation.tries > 0, COPROTO_SES_6));
        }
        if (each->activation.doubt != COPROTO_RULE_NONE) {
            return BREACH("outlived the handshake timeout, as if it were active", each->activation.doubt);
        }
    }
    coproto_time last_read = later(later(each->last_byte, each->unreadable_at), each->traffic.backlog_until);
    if (self->now >
        last_read + later(limits->idle_timeout, limits->handshake_timeout) + late_allowance(self)) {
        return BREACH("has sent nothing for the whole idle time, and was not closed", COPROTO_LIM_2);
    }
    return NO_BREACH;
}

void leaving_check_timeouts(judge *self, client *each) {
    if (each->closed != NEVER || each->timeout_judged || each->has_stalled || each->id == 0 ||
        (each->leave.earliest != NEVER && (each->inbound_lost || each->outbound_lost))) {
        return;
    }
    breach broken = overdue_timeout(self, each);
    if (broken.rule == COPROTO_RULE_NONE) {
        return;
    }
    each->timeout_judged = true;
    char *actual = string_printf("still open %.1f s after it was opened and %.1f s after its last byte",
                                 (double)(self->now - each->opened) / COPROTO_SECOND,
                                 (double)(self->now - each->last_byte) / COPROTO_SECOND);
    blame(self, broken, &(occasion){.at = each, .expected = "a close", .missing = true, .actual = actual});
    free(actual);
}
