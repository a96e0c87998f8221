#include "judge/delivery.h"

#include "judge/blame.h"
#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/interest.h"
#include "judge/session.h"
#include "judge/snapshot.h"

/* A relay that flushes on a tick may pick the recipients that much after it has handled the line. */
#define LONGEST_TICK (250 * COPROTO_MILLISECOND)

bool delivery_is_overtaken(const delivery *route) {
    return client_pairing(route->recipient, route->sender)->next[route->sent->type] > route->position;
}

/* What forbids the line to reach the recipient in any way. */
static breach content_breach(judge *self, const delivery *route, const coproto_packet *received) {
    const action *sent = route->sent;
    /* A snapshot's copy with no entries carries nothing of a bad `npcs`. */
    bool emptied = sent->members.fate_rule == COPROTO_NPC_3 && snapshot_is_empty(received);
    if (sent->members.fate >= COPROTO_SHOULD_REJECT && !emptied) {
        return BREACH("got a packet of @ that the relay was to reject", sent->members.fate_rule,
                      rule_if(sent->traits & TRAIT_UNKNOWN_MEMBER, COPROTO_FRM_8),
                      rule_if(sent->members.fate_rule == COPROTO_FRM_6, COPROTO_FRM_7));
    }
    if (route->sender == route->recipient && sent->type != COPROTO_COMBAT_HIT) {
        return BREACH("got its own packet back", blame_delivery_rule(sent->type));
    }
    session_infer(self);
    if (route->recipient->activation.active.earliest > self->now) {
        return sent->type == COPROTO_COMBAT_HIT && combat_is_target(sent, route->recipient)
                   ? BREACH("got a hit from @ while it was pending", COPROTO_CMB_6)
                   : BREACH("got a packet of @ while it was pending",
                            sent->type == COPROTO_COMBAT_HIT ? COPROTO_CMB_1 : COPROTO_SES_10);
    }
    return NO_BREACH;
}

static breach interest_breach(judge *self, const delivery *route, const coproto_packet *received, span during,
                              bool as_catch_up) {
    if (route->sent->type == COPROTO_NPC_STATE) {
        return snapshot_breach(self, route, received, during, as_catch_up);
    }
    if (route->sent->type != COPROTO_TRANSFORM) {
        return NO_BREACH;
    }
    scope subject = interest_scope_of(route->sender, &route->sent->members);
    relevance found = interest_of_scope(self, &subject, route->recipient, during);
    if (found.relevant != NO) {
        note_exercised(self, found.reason);
        if (found.reason == COPROTO_O_17 || found.reason == COPROTO_O_20) {
            note_choice(self,
                        found.reason == COPROTO_O_17 ? CHOICE_ZERO_IS_WORLDSPACE : CHOICE_VAGUE_LEGACY_SCOPE);
        }
        return NO_BREACH;
    }
    bool stale = interest_stale_scope_explains(route->sender, route->sent, route->recipient, YES);
    return BREACH("got a transform of @, which is not relevant to it", rule_if(stale, COPROTO_INT_5),
                  COPROTO_INT_3, COPROTO_INT_5, COPROTO_INT_2, COPROTO_TRN_5);
}

breach delivery_breach(judge *self, const delivery *route, const coproto_packet *received) {
    const action *sent = route->sent;
    breach broken = content_breach(self, route, received);
    if (broken.rule != COPROTO_RULE_NONE) {
        return broken;
    }
    coproto_rule rule = blame_delivery_rule(sent->type);
    size_t next = client_pairing(route->recipient, route->sender)->next[sent->type];
    /* No rule says that a snapshot comes only once, and an empty one cannot be told from another. */
    bool may_repeat =
        sent->type == COPROTO_NPC_STATE && (route->position + 1 == next || snapshot_is_empty(received));
    if (route->position < next && !may_repeat) {
        return BREACH(action_is_paid(sent, route->recipient) ? "got a packet of @ again"
                                                             : "got the packets of @ out of order",
                      rule, rule_if(sent->type == COPROTO_WORLD_STATE, COPROTO_HST_7),
                      rule_if(sent->traits & TRAIT_CUT, COPROTO_FRM_1));
    }
    span during = {sent->sent, earlier(sent->flushed, self->now)};
    if (sent->type == COPROTO_COMBAT_HIT) {
        return combat_breach(self, route, during);
    }
    if (route->recipient->activation.active.earliest > during.latest) {
        return route->recipient->opened > during.latest
                   ? BREACH("got a packet of @ from before it came, which is no catch-up", rule,
                            rule_if(sent->type == COPROTO_WORLD_STATE, COPROTO_HST_7))
                   : BREACH("got a packet that @ had sent while it was pending", COPROTO_SES_10);
    }
    return interest_breach(self, route, received, during, false);
}

/* Walks back through the recipient's lines that may still bring it catch-up of a type. */
typedef struct {
    const client *recipient;
    coproto_type type;
    coproto_time flushed_since;
    int stream;
    size_t taken;
} invitation_walk;

static const action *next_invitation(invitation_walk *walk) {
    for (; walk->stream < STREAM_COUNT; walk->stream++, walk->taken = 0) {
        const stream *lines = &walk->recipient->streams[walk->stream];
        while (walk->taken < lines->kept.count) {
            const action *each = lines->kept.items[lines->kept.count - ++walk->taken];
            if (each->flushed < walk->flushed_since) {
                break;
            }
            if (walk->type == COPROTO_WORLD_STATE ? each->may_activate : each->invites_catch_up) {
                return each;
            }
        }
    }
    return NULL;
}

bool delivery_is_catch_up(judge *self, const delivery *route, const coproto_packet *received) {
    const action *sent = route->sent;
    coproto_time since = self->now - self->settings.deadline;
    size_t next = client_pairing(route->recipient, route->sender)->next[sent->type];
    bool is_older = route->position + 1 < next && !snapshot_is_empty(received);
    if (sent->type == COPROTO_COMBAT_HIT || route->recipient->last_invitation < since || is_older ||
        content_breach(self, route, received).rule != COPROTO_RULE_NONE) {
        return false;
    }
    coproto_time superseded = session_superseded(self, route->sender, route->position, sent->type);
    invitation_walk walk = {.recipient = route->recipient, .type = sent->type, .flushed_since = since};
    for (const action *invitation; (invitation = next_invitation(&walk)) != NULL;) {
        span during = {invitation->sent, earlier(invitation->flushed, self->now)};
        if (sent->sent <= during.latest && superseded > during.earliest &&
            interest_breach(self, route, received, during, true).rule == COPROTO_RULE_NONE) {
            return true;
        }
    }
    return false;
}

bool delivery_may_be_old_cache(judge *self, const client *recipient, coproto_type type) {
    if (!is_host_only(type) || self->unknown_cached_at == 0) {
        return false;
    }
    coproto_time replaced = session_first_accepted(self, type, self->unknown_cached_at);
    invitation_walk walk = {.recipient = recipient, .type = type, .flushed_since = self->now};
    for (const action *invitation; (invitation = next_invitation(&walk)) != NULL;) {
        if (invitation->sent < replaced) {
            return true;
        }
    }
    return false;
}

/* The breach that the state of the session alone would make of a missing copy. */
static breach routing_debt(judge *self, const delivery *route, span during) {
    const action *sent = route->sent;
    if (is_host_only(sent->type) &&
        !session_must_be_host(self, route->sender, during.earliest, during.latest)) {
        return NO_BREACH;
    }
    if (sent->type == COPROTO_WORLD_STATE) {
        return BREACH("did not get the worldState of the host, @", COPROTO_WLD_1, COPROTO_HST_1,
                      COPROTO_HST_4, COPROTO_HST_5, COPROTO_HST_6);
    }
    if (sent->type == COPROTO_NPC_STATE) {
        return snapshot_debt(self, route, during);
    }
    if (sent->type == COPROTO_COMBAT_HIT) {
        return combat_debt(self, route, during);
    }
    scope subject = interest_scope_of(route->sender, &sent->members);
    relevance found = interest_of_scope(self, &subject, route->recipient, during);
    note_exercised(self, rule_if(found.relevant == NO, COPROTO_INT_3));
    if (found.relevant != YES) {
        return NO_BREACH;
    }
    bool stale = interest_stale_scope_explains(route->sender, sent, route->recipient, NO);
    return BREACH("did not get a transform of @, which is relevant to it", rule_if(stale, COPROTO_INT_5),
                  rule_if(found.reason != COPROTO_INT_1 || sent->witnessed, found.reason), COPROTO_TRN_1,
                  found.reason, found.other_reason, COPROTO_INT_5);
}

/* Whether a later line of the sender's may have taken this one's place in a queue. */
static bool may_be_replaced(judge *self, const delivery *route) {
    const stream *lines = &route->sender->streams[route->sent->type];
    coproto_time due = route->sent->sent + self->settings.deadline;
    for (size_t position = route->position + 1; position < stream_end(lines); position++) {
        delivery successor = {route->sender, route->recipient, stream_at(lines, position), position};
        const action *sent = successor.sent;
        if (sent->sent >= due) {
            break;
        }
        if (session_accepted(self, route->sender, sent) == NO) {
            continue;
        }
        if (action_is_paid(sent, route->recipient) || sent->members.fate != COPROTO_MUST_ACCEPT ||
            routing_debt(self, &successor, (span){sent->sent, sent->flushed}).rule == COPROTO_RULE_NONE) {
            return true;
        }
    }
    return route->sender->unreadable_at > route->sent->sent;
}

/* Whether both ends were there for long enough that the relay had to deliver. */
static bool both_stayed(judge *self, const delivery *route) {
    const action *sent = route->sent;
    bool overtaken = delivery_is_overtaken(route);
    coproto_time due = overtaken ? sent->sent : sent->sent + self->settings.deadline;
    /* A connection on which nothing has moved since may be cut off, through no fault of the relay's. */
    bool is_dead = self->settings.real_traffic &&
                   later(route->recipient->last_received, route->recipient->last_byte) < sent->sent;
    return !is_dead && route->recipient->deaf_until < sent->sent && route->sender->leave.earliest > due &&
           session_surely_active(self, route->recipient, sent->sent, due);
}

breach delivery_debt(judge *self, const delivery *route, bool open_fate) {
    const action *sent = route->sent;
    client *sender = route->sender;
    if (sender == route->recipient ||
        sent->members.fate > (open_fate ? COPROTO_MAY_ACCEPT : COPROTO_SHOULD_ACCEPT) ||
        action_is_paid(sent, route->recipient) || !both_stayed(self, route)) {
        return NO_BREACH;
    }
    bool activating = !session_sent_while_active(self, sender, sent);
    if (activating && !(sent->type == COPROTO_TRANSFORM && sender->activation.granted &&
                        sender->activation.demand.sent == sent->sent)) {
        return NO_BREACH;
    }
    breach broken =
        routing_debt(self, route, (span){sent->sent, earlier(sent->flushed, sent->done + LONGEST_TICK)});
    if (broken.rule == COPROTO_RULE_NONE) {
        return broken;
    }
    coproto_rule replaced = rule_if((sent->type == COPROTO_TRANSFORM || sent->type == COPROTO_NPC_STATE) &&
                                        may_be_replaced(self, route),
                                    COPROTO_TRN_10);
    if (sent->members.fate == COPROTO_SHOULD_ACCEPT && !sent->witnessed) {
        return BREACH("did not get a packet of @ that a relay should accept", sent->members.fate_rule,
                      rule_if(activating, COPROTO_SES_9), replaced, broken.rule);
    }
    if (activating) {
        return BREACH("did not get the transform that activated @", COPROTO_SES_9, replaced);
    }
    if (replaced != COPROTO_RULE_NONE) {
        return BREACH("did not get a packet of @ that a later one replaced", replaced, broken.rule);
    }
    if (!sent->witnessed && coproto_rule_level(broken.rule) == COPROTO_MUST) {
        coproto_rule likelier = blame_refusal(self, &broken, sender, sent);
        /* Real clients add members and share writes all the time, so these two say little. */
        bool weak = likelier == COPROTO_FRM_8 || likelier == COPROTO_FRM_1;
        if (likelier != COPROTO_RULE_NONE && !weak) {
            broken.rule = likelier;
        }
    }
    return broken;
}
