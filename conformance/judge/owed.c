#include "judge/owed.h"

#include "judge/acceptance.h"
#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/delivery.h"
#include "judge/findings.h"
#include "judge/lines.h"
#include "judge/lost_copies.h"
#include "judge/owed_notices.h"
#include "judge/session.h"

static occasion missing_copy(const delivery *route) {
    return (occasion){.at = route->recipient,
                      .about = route->sender,
                      .cause = route->sent,
                      .actual =
                          delivery_is_overtaken(route) ? "a later packet came, and this one did not" : NULL};
}

static bool may_be_lost(const judge *self, const delivery *route) {
    return has_messages(self) && coproto_type_delivery(route->sent->type) == COPROTO_UNRELIABLE_SEQUENCED;
}

static bool is_worth_waiting_for(judge *self, const delivery *route) {
    if (route->sent->throttled || line_is_delivered(route->sent, route->recipient) ||
        delivery_is_overtaken(route)) {
        return false;
    }
    occasion seen = missing_copy(route);
    return is_worth_awaiting(self, delivery_absence(self, route, false), &seen);
}

static coproto_time next_copy_due(judge *self, client *sender, stream *lines) {
    if (lines->undelivered < lines->unjudged) {
        lines->undelivered = lines->unjudged;
    }
    for (; lines->undelivered < stream_end(lines); lines->undelivered++) {
        sent_line *sent = stream_at(lines, lines->undelivered);
        FOR_EACH_CLIENT_SINCE(self, sent->sent, recipient) {
            if (is_worth_waiting_for(self, &(delivery){sender, recipient, sent, lines->undelivered})) {
                return sent->sent + self->settings.deadline;
            }
        }
    }
    return 0;
}

coproto_time owed_next_due(judge *self, client *each) {
    coproto_time due = owed_notices_due(self, each);
    COPROTO_FOR_EACH_GAMEPLAY_TYPE(type) {
        due = later(due, next_copy_due(self, each, &each->streams[type]));
    }
    return due;
}

/* Notes the OPEN alternative that a line shows by never arriving. */
static void note_refusal(judge *self, const delivery *route) {
    const sent_line *sent = route->sent;
    coproto_rule rule = sent->members.fate_rule;
    bool overtaken = delivery_is_overtaken(route);
    if (sent->throttled) {
        if (overtaken && !coproto_describe(sent->type)->is_replaceable &&
            is_breach(delivery_absence(self, route, false))) {
            note_choice(self, CHOICE_DROPS_EXCESS);
        }
        return;
    }
    bool is_open = sent->members.fate == COPROTO_MAY_ACCEPT && !may_be_lost(self, route) &&
                   (rule == COPROTO_O_13 || rule == COPROTO_O_14 || rule == COPROTO_O_16);
    occasion seen = missing_copy(route);
    if (is_open && (overtaken || sent->flushed <= self->now) &&
        would_be_finding(self, delivery_absence(self, route, true), &seen)) {
        note_choice(self, rule == COPROTO_O_13   ? CHOICE_REJECTS_BAD_SNAPSHOT
                          : rule == COPROTO_O_14 ? CHOICE_REJECTS_OPTIONAL
                                                 : CHOICE_REJECTS_ODD_JSON);
    }
}

static void collect_copy(judge *self, const delivery *route, bool overdue) {
    breach broken = delivery_absence(self, route, false);
    if (is_breach(broken)) {
        occasion seen = missing_copy(route);
        excuse_silence(self, route->recipient);
        bool is_due = overdue || delivery_is_overtaken(route);
        if (is_due && may_be_lost(self, route)) {
            lost_copy_report(self, route, broken, seen);
        } else {
            report_if_due(self, broken, &seen, is_due);
        }
    }
    if (!route->sent->witnessed) {
        note_refusal(self, route);
    }
}

static void collect_copies(judge *self, client *sender, int type, bool end) {
    stream *lines = &sender->streams[type];
    for (; lines->unjudged < stream_end(lines); lines->unjudged++) {
        sent_line *sent = stream_at(lines, lines->unjudged);
        bool overdue = sent->sent <= self->overdue_before;
        if (!overdue && !end) {
            break;
        }
        if (type == OTHER_STREAM) {
            continue;
        }
        FOR_EACH_CLIENT_SINCE(self, sent->sent, recipient) {
            if (!line_is_delivered(sent, recipient)) {
                collect_copy(self, &(delivery){sender, recipient, sent, lines->unjudged}, overdue);
            }
        }
        if (acceptance_of(self, sender, sent) == YES) {
            sender->last_accepted = later(sender->last_accepted, sent->sent);
        }
        if (combat_is_hit(sent)) {
            combat_retire(sender, sent);
        }
    }
}

void owed_collect(judge *self, client *each, bool end) {
    /* Before the demand is closed: the transform that made it is judged by it. */
    FOR_EACH_STREAM(type) {
        collect_copies(self, each, type, end);
    }
    owed_notices_collect(self, each, end);
}
