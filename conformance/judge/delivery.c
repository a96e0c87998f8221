#include "judge/delivery.h"

#include "judge/acceptance.h"
#include "judge/audience.h"
#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/lines.h"
#include "judge/session.h"
#include "judge/snapshot.h"
#include "judge/suspects.h"

/* A relay that flushes on a tick may pick the recipients that much after it has handled the line. */
#define LONGEST_TICK (250 * COPROTO_MILLISECOND)

bool delivery_is_overtaken(const delivery *route) {
    return client_pairing(route->recipient, route->sender)->next[route->sent->type] > route->position;
}

breach delivery_refusal_breach(const sent_line *sent) {
    return BREACH(SYMPTOM_NOT_REJECTED | SYMPTOM_BY_SENDERS_SCOPE, sent->refused.fault,
                  rule_if(sent->refused.is_due == YES, sent->refused.rule));
}

static breach rejection_breach(const sent_line *sent, const coproto_packet *received) {
    /* A snapshot's copy with no entries carries nothing of a bad `npcs`. */
    bool emptied = sent->members.fate_rule == COPROTO_NPC_3 && snapshot_is_empty(received) &&
                   !coproto_record_has_flaw(&received->members);
    if (sent->members.fate != COPROTO_MUST_REJECT && sent->refused.is_due == YES) {
        return delivery_refusal_breach(sent);
    }
    if (sent->members.fate < COPROTO_SHOULD_REJECT || emptied) {
        return NO_BREACH;
    }
    return BREACH(SYMPTOM_NOT_REJECTED, "got a packet of @ that the relay was to reject",
                  sent->members.fate_rule, rule_if(sent->traits & TRAIT_UNKNOWN_MEMBER, COPROTO_FRM_8),
                  rule_if(sent->members.fate_rule == COPROTO_FRM_6, COPROTO_FRM_7),
                  rule_if(sent->members.fate_rule == COPROTO_FRM_5, COPROTO_MSG_1));
}

static breach recipient_breach(judge *self, const delivery *route) {
    const coproto_descriptor *type = coproto_describe(route->sent->type);
    bool is_aimed = type->audience == COPROTO_TO_TARGET;
    if (route->sender == route->recipient && !is_aimed) {
        return BREACH(SYMPTOM_WRONG_RECIPIENT, "got its own packet back", type->rules.routing);
    }
    if (self->line_overtaken_at != 0 && route->sent->sent > self->line_overtaken_at) {
        return BREACH(SYMPTOM_OUT_OF_ORDER,
                      "got a packet of @ with an older number than it had got before @ sent that",
                      COPROTO_MSG_3);
    }
    session_infer(self);
    if (route->recipient->activation.active.earliest <= self->now) {
        return NO_BREACH;
    }
    return combat_is_hit(route->sent) && line_is_aimed_at(route->sent, route->recipient)
               ? BREACH(SYMPTOM_WRONG_RECIPIENT, "got a hit from @ while it was pending", COPROTO_CMB_6)
               : BREACH(SYMPTOM_WRONG_RECIPIENT, "got a packet of @ while it was pending",
                        is_aimed ? type->rules.routing : COPROTO_SES_10);
}

breach delivery_line_breach(judge *self, const delivery *route, const coproto_packet *received) {
    breach rejected = rejection_breach(route->sent, received);
    return is_breach(rejected) ? rejected : recipient_breach(self, route);
}

static breach routing_breach(judge *self, const delivery *route, const coproto_packet *received) {
    const sent_line *sent = route->sent;
    const coproto_descriptor *type = coproto_describe(sent->type);
    breach broken = recipient_breach(self, route);
    if (is_breach(broken)) {
        return broken;
    }
    size_t next = client_pairing(route->recipient, route->sender)->next[sent->type];
    /* No rule says that a snapshot comes only once, and an empty one cannot be told from another. */
    bool may_repeat = type->entries != NULL && (route->position + 1 == next || snapshot_is_empty(received));
    bool may_be_late = self->line_overtaken_at != 0 || (sent->is_unsure && sent->number == 0);
    if (route->position < next && !may_repeat && !may_be_late) {
        return BREACH(SYMPTOM_OUT_OF_ORDER,
                      line_is_delivered(sent, route->recipient) ? "got a packet of @ again"
                                                                : "got the packets of @ out of order",
                      type->rules.routing, suspect_invention(sent->type),
                      rule_if(sent->traits & TRAIT_CUT, COPROTO_FRM_1));
    }
    time_span during = {sent->sent, earlier(sent->flushed, self->now)};
    if (type->audience != COPROTO_TO_TARGET && route->recipient->activation.active.earliest > during.latest) {
        return route->recipient->opened > during.latest
                   ? BREACH(SYMPTOM_OUT_OF_ORDER,
                            "got a packet of @ from before it came, which is no catch-up",
                            type->rules.routing, suspect_invention(sent->type))
                   : BREACH(SYMPTOM_WRONG_RECIPIENT, "got a packet that @ had sent while it was pending",
                            COPROTO_SES_10);
    }
    return audience_breach(self, route, received, during, false);
}

/* A relay that takes a line that it should reject must still send it to the right clients. */
breach delivery_breach(judge *self, const delivery *route, const coproto_packet *received) {
    breach rejected = rejection_breach(route->sent, received);
    if (breaks_must(rejected)) {
        return rejected;
    }
    breach routed = routing_breach(self, route, received);
    return is_breach(rejected) && !breaks_must(routed) ? rejected : routed;
}

/* The breach that the state of the session alone would make of a missing copy. */
static breach routing_absence(judge *self, const delivery *route, time_span during) {
    if (!is_host_only(route->sent->type)) {
        return audience_absence(self, route, during);
    }
    if (!session_must_be_host(self, route->sender, during.earliest, during.latest)) {
        return NO_BREACH;
    }
    breach broken = audience_absence(self, route, during);
    broken.symptoms |=
        symptom_if(is_breach(broken) && !route->sent->witnessed, SYMPTOM_BY_HOST | SYMPTOM_BY_ELECTION);
    return broken;
}

/* Whether a later line of the sender's may have taken this one's place in a queue. */
static bool may_be_replaced(judge *self, const delivery *route) {
    const stream *lines = &route->sender->streams[route->sent->type];
    coproto_time due = route->sent->sent + self->settings.deadline;
    for (size_t position = route->position + 1; position < stream_end(lines); position++) {
        delivery successor = {route->sender, route->recipient, stream_at(lines, position), position};
        const sent_line *sent = successor.sent;
        if (sent->sent >= due) {
            break;
        }
        if (acceptance_of(self, route->sender, sent) == NO) {
            continue;
        }
        if (line_is_delivered(sent, route->recipient) || !line_is_acceptable(sent) ||
            !is_breach(routing_absence(self, &successor, (time_span){sent->sent, sent->flushed}))) {
            return true;
        }
    }
    return route->sender->unknown_line_at > route->sent->sent;
}

bool was_not_seen_to_leave(const client *each, coproto_time by) {
    bool ends_in_gap = each->inbound_lost || each->outbound_lost;
    return each->leave.earliest > by || (ends_in_gap && each->leave.latest == NEVER && !each->ended_by_relay);
}

/* Whether both ends were there for long enough that the relay had to deliver. */
static bool both_stayed(judge *self, const delivery *route) {
    const sent_line *sent = route->sent;
    coproto_time due = delivery_is_overtaken(route) ? sent->sent : sent->sent + self->settings.deadline;
    session_infer(self);
    return was_not_seen_to_leave(route->sender, due) && was_not_seen_to_leave(route->recipient, due) &&
           route->recipient->activation.active.latest <= sent->sent;
}

/* `routed` is what the missing copy would break if the relay had to take the line, and to keep it. */
static breach absence_of_line(judge *self, const delivery *route, breach routed, bool activating) {
    const sent_line *sent = route->sent;
    coproto_rule replaced =
        rule_if(coproto_describe(sent->type)->is_replaceable && may_be_replaced(self, route), COPROTO_TRN_10);
    if (!coproto_rule_applies(replaced, self->settings.limits.transport)) {
        return NO_BREACH;
    }
    coproto_rule refused =
        rule_if(sent->members.fate == COPROTO_SHOULD_ACCEPT && !sent->witnessed, sent->members.fate_rule);
    breach lesser =
        BREACH(routed.symptoms,
               refused != COPROTO_RULE_NONE ? "did not get a packet of @ that a relay should accept"
               : activating                 ? "did not get the transform that activated @"
                                            : "did not get a packet of @ that a later one replaced",
               refused, rule_if(activating, COPROTO_SES_9), replaced);
    if (is_breach(lesser)) {
        rule_set_merge(&lesser.suspects, &routed.suspects);
        return lesser;
    }
    if (!sent->witnessed && breaks_must(routed)) {
        coproto_rule pointed_to = suspect_refusal(self, &routed, route->sender, sent);
        /* Real clients add members and share writes all the time, so these two say little. */
        breach_suspect_first(&routed,
                             rule_if(pointed_to != COPROTO_FRM_8 && pointed_to != COPROTO_FRM_1, pointed_to));
    }
    return routed;
}

breach delivery_absence(judge *self, const delivery *route, bool open_fate) {
    const sent_line *sent = route->sent;
    client *sender = route->sender;
    if (sender == route->recipient ||
        sent->members.fate > (open_fate ? COPROTO_MAY_ACCEPT : COPROTO_SHOULD_ACCEPT) ||
        line_refusal(sent) != NO || line_is_delivered(sent, route->recipient) || !both_stayed(self, route)) {
        return NO_BREACH;
    }
    bool activating = !session_sent_while_active(self, sender, sent);
    if (activating && !(sender->activation.granted && sender->activation.demand.sent == sent->sent)) {
        return NO_BREACH;
    }
    breach routed = routing_absence(
        self, route, (time_span){sent->sent, earlier(sent->flushed, sent->done + LONGEST_TICK)});
    if (!is_breach(routed)) {
        return routed;
    }
    routed.symptoms |= symptom_if(!delivery_is_overtaken(route), SYMPTOM_BY_DELAY);
    routed.symptoms |= symptom_if(!sent->was_prompt || sent->has_twin, SYMPTOM_BY_RATE);
    return absence_of_line(self, route, routed, activating);
}
