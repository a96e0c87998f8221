#include "judge/accounts.h"

#include "judge/backlog.h"
#include "judge/catch_up.h"
#include "judge/clients.h"
#include "judge/content.h"
#include "judge/delivery.h"
#include "judge/lines.h"
#include "judge/session.h"
#include "judge/suspects.h"

#include <limits.h>
#include <string.h>

typedef enum { LEGAL, BREAKS_SHOULD, LACKS_AUTHORITY, BREAKS_MUST } weight;

static weight weight_of(const account *candidate) {
    return breaks_must(candidate->broken) ? BREAKS_MUST
           : candidate->lacks_authority   ? LACKS_AUTHORITY
           : is_breach(candidate->broken) ? BREAKS_SHOULD
                                          : LEGAL;
}

bool account_is_legal(const account *found) {
    return found->route.sent != NULL && weight_of(found) == LEGAL;
}

static account account_along(judge *self, const delivery *route, const coproto_packet *packet) {
    const sent_line *sent = route->sent;
    account made = {.route = *route, .broken = delivery_breach(self, route, packet)};
    catch_up_fit fit = is_breach(made.broken) ? catch_up_fits(self, route, packet) : NO_CATCH_UP;
    if (fit == CATCH_UP) {
        made.broken = delivery_line_breach(self, route, packet);
        made.is_catch_up = true;
    } else if (fit == CATCH_UP_BUT_FOR_SCOPE) {
        made.broken.symptoms |= SYMPTOM_BY_SCOPE;
        breach_suspect(&made.broken, COPROTO_INT_3);
    }
    made.lacks_authority =
        is_host_only(sent->type) && !sent->witnessed &&
        !session_may_be_host(self, route->sender, sent->sent, earlier(sent->done, self->now));
    return made;
}

/* A flawed member matches any value, so a line that is on its way and matches in full says more. */
static bool is_closer(const judge *self, const account *one, const account *other) {
    const sent_line *sent = one->route.sent;
    return !coproto_record_has_flaw(&sent->members) && coproto_record_has_flaw(&other->route.sent->members) &&
           sent->members.fate == COPROTO_MUST_REJECT && sent->flushed >= self->now &&
           !line_is_delivered(sent, one->route.recipient);
}

static bool is_better(const judge *self, const account *candidate, const account *best) {
    weight own = weight_of(candidate);
    weight rival = weight_of(best);
    if (own == LEGAL || best->route.sent == NULL) {
        return true;
    }
    if (is_closer(self, candidate, best) || is_closer(self, best, candidate)) {
        return is_closer(self, candidate, best);
    }
    /* Of two equally bad accounts, the later line is the likelier. */
    return own < rival || (own == rival && candidate->route.sent->sent > best->route.sent->sent);
}

/* Returns true once `best` is legal. */
static bool consider(judge *self, account *best, const delivery *route, const coproto_packet *packet) {
    if (!content_is_copy(route->sent, packet)) {
        return false;
    }
    account candidate = account_along(self, route, packet);
    weight own = weight_of(&candidate);
    const sent_line *rival = best->route.sent;
    /* The lines between the two show, by coming or not, which one this was. */
    if (own == LEGAL && rival != NULL && weight_of(best) == BREAKS_SHOULD &&
        rival->members.fate == COPROTO_SHOULD_REJECT && best->route.sender == route->sender &&
        best->route.position + 1 < route->position && !line_is_delivered(rival, route->recipient)) {
        candidate.rejected_twin = best->route;
    }
    if (is_better(self, &candidate, best)) {
        *best = candidate;
    }
    return own == LEGAL;
}

/* Lines can be identical. The earliest that fits proves the least, and leaves the most for later packets. */
static bool search(judge *self, account *best, client *sender, client *recipient,
                   const coproto_packet *packet) {
    const stream *lines = &sender->streams[packet->type];
    if (lines->kept.count == 0) {
        return false;
    }
    size_t next = client_pairing(recipient, sender)->next[packet->type];
    size_t start = next > lines->first && self->line_overtaken_at == 0 ? next - 1 : lines->first;
    for (size_t position = start; position < stream_end(lines); position++) {
        if (consider(self, best, &(delivery){sender, recipient, stream_at(lines, position), position},
                     packet)) {
            return true;
        }
    }
    for (size_t position = start; position-- > lines->first;) {
        if (consider(self, best, &(delivery){sender, recipient, stream_at(lines, position), position},
                     packet)) {
            return true;
        }
    }
    return false;
}

account account_from(judge *self, client *sender, client *recipient, const coproto_packet *packet) {
    account best = {0};
    search(self, &best, sender, recipient, packet);
    return best;
}

/* A client whose welcome is still on the way may have any id that nobody else surely has. */
bool account_may_have_id(const client *each, uint32_t id, const client *latest_holder) {
    return each->id != 0 ? each->id == id : latest_holder == NULL || latest_holder->leave.earliest != NEVER;
}

static account search_clients(judge *self, client *recipient, const coproto_packet *packet,
                              bool with_its_id) {
    uint32_t id = id_in(packet, COPROTO_PLAYER_ID);
    const client *named = client_with_id(self, id);
    account best = {0};
    for (size_t i = self->clients.count; i-- > 0;) {
        client *each = self->clients.items[i];
        if (account_may_have_id(each, id, named) == with_its_id &&
            search(self, &best, each, recipient, packet)) {
            break;
        }
    }
    return best;
}

account account_by_id(judge *self, client *recipient, const coproto_packet *packet) {
    return search_clients(self, recipient, packet, true);
}

/* A relay that takes a line that it should reject has no right to change the sound members, unless it may
 * have read them another way. */
static bool may_come_out_changed(const sent_line *sent, const coproto_packet *packet) {
    return sent->members.fate == COPROTO_MUST_REJECT || sent->members.fate_rule == COPROTO_FRM_10 ||
           sent->type != packet->type;
}

static breach changed_line(const sent_line *sent, const coproto_packet *packet,
                           const content_changes *changes) {
    if (may_come_out_changed(sent, packet)) {
        return BREACH(SYMPTOM_NOT_REJECTED, "got a packet made from a line of @ that the relay was to reject",
                      sent->members.fate_rule, rule_if(sent->traits & TRAIT_UNKNOWN_MEMBER, COPROTO_FRM_8),
                      rule_if(sent->members.fate_rule == COPROTO_FRM_5, COPROTO_MSG_1));
    }
    breach broken = BREACH(SYMPTOM_CHANGED, "got a packet of @ that the relay had changed", changes->rule,
                           suspect_invention(sent->type));
    rule_set_merge(&broken.suspects, &changes->related);
    suspect_traits(&broken, sent->traits & ~(unsigned)(TRAIT_FAST | TRAIT_LONG));
    return broken;
}

/* For a line that is not of the packet's type. One that only should be rejected needs some likeness. */
static bool may_be_source(const sent_line *sent, const coproto_packet *packet) {
    if (sent->members.fate != COPROTO_SHOULD_REJECT) {
        return sent->members.fate == COPROTO_MUST_REJECT;
    }
    COPROTO_FOR_EACH_FIELD(field, coproto_describe(packet->type)) {
        const char *name = coproto_field_name(field);
        if (field->keeping != COPROTO_SET_BY_RELAY && strlen(name) > 1 &&
            memmem(sent->excerpt, sent->excerpt_length, name, strlen(name)) != NULL) {
            return true;
        }
    }
    return false;
}

/* The sender's recent line that is most like the packet. */
static account nearest_account(const judge *self, client *sender, client *recipient,
                               const coproto_packet *packet) {
    /* Distances count changed members. */
    enum { UNREADABLE_DISTANCE = 2, SETTLED_DISTANCE = 8, MOST_LINES = 512 };
    coproto_time arrived = backlog_arrival(self, recipient);
    account best = {0};
    unsigned best_distance = UINT_MAX;
    const int searched[] = {(int)packet->type, OTHER_STREAM};
    for (size_t i = 0; i < COUNT_OF(searched); i++) {
        const stream *lines = &sender->streams[searched[i]];
        for (size_t back = 1; back <= lines->kept.count && back <= MOST_LINES; back++) {
            sent_line *sent = stream_at(lines, stream_end(lines) - back);
            if (sent->flushed + self->settings.deadline < arrived) {
                break;
            }
            bool readable = sent->type == packet->type;
            if (line_is_delivered(sent, recipient) || (!readable && !may_be_source(sent, packet))) {
                continue;
            }
            content_changes changes =
                readable ? content_changes_in(sent, packet) : (content_changes){.count = UNREADABLE_DISTANCE};
            unsigned distance = changes.count + (sent->flushed < arrived ? SETTLED_DISTANCE : 0);
            if (distance < best_distance) {
                best = (account){.route = {sender, recipient, sent, stream_end(lines) - back},
                                 .broken = changed_line(sent, packet, &changes),
                                 .changed = may_come_out_changed(sent, packet) ? NULL : changes.first};
                best_distance = distance;
            }
        }
    }
    return best;
}

account account_of_fault(judge *self, client *recipient, const coproto_packet *packet) {
    uint32_t id = id_in(packet, COPROTO_PLAYER_ID);
    client *named = client_with_id(self, id);
    /* Where players are known to be missing, a strange id says nothing against those who are there. */
    account found = named == NULL && id != 0 && self->verdict.saw_outsiders
                        ? (account){0}
                        : search_clients(self, recipient, packet, false);
    const sent_line *sent = found.route.sent;
    /* A rejected line's flawed members match anything, which is no proof of another sender. */
    if (sent != NULL && (named == NULL || !coproto_record_has_flaw(&sent->members))) {
        bool is_new = named == NULL && id != 0 && id != sent->members.value[COPROTO_PLAYER_ID];
        found.broken =
            BREACH(SYMPTOM_WRONG_ID | symptom_if(is_new, SYMPTOM_BY_NEW_ID),
                   "got a packet of @ with another playerId",
                   rule_if(coproto_is_declared(packet->type), coproto_describe(packet->type)->rules.content),
                   COPROTO_TRN_2, suspect_invention(packet->type));
        return found;
    }
    found = named != NULL ? nearest_account(self, named, recipient, packet) : (account){0};
    if (found.route.sent == NULL) {
        found.route = (delivery){.sender = named, .recipient = recipient};
        found.broken = BREACH(SYMPTOM_INVENTED, "got a packet in the name of @, which sent nothing like it",
                              suspect_invention(packet->type), rule_if(named == NULL, COPROTO_TRN_2),
                              coproto_describe(packet->type)->rules.routing, COPROTO_TRN_2, COPROTO_FRM_1,
                              COPROTO_MSG_1, COPROTO_FRM_4, COPROTO_FRM_5);
    }
    return found;
}
