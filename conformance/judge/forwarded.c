#include "judge/forwarded.h"

#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/content.h"
#include "judge/rate.h"
#include "judge/session.h"
#include "judge/snapshot.h"
#include "judge/suspicion.h"
#include "judge/unseen.h"

#include <limits.h>

/* A way to account for a packet. The judge takes the one kindest to the relay. */
typedef struct {
    delivery route; /* `sent` is NULL while there is none */
    breach broken;
    bool is_catch_up;
    bool lacks_authority;
} account;

/* How far ahead identical lines are looked for; further on, they are past any rate. */
enum { MOST_TWINS = 256 };

static int weight(const account *candidate) {
    if (candidate->route.sent == NULL) {
        return 4;
    }
    if (candidate->broken.rule != COPROTO_RULE_NONE &&
        coproto_rule_level(candidate->broken.rule) == COPROTO_MUST) {
        return 3;
    }
    return candidate->lacks_authority ? 2 : candidate->broken.rule != COPROTO_RULE_NONE;
}

static span handling_of(const judge *self, const action *sent) {
    return (span){sent->sent, earlier(sent->done, self->now)};
}

/* Returns true once `best` is legal. */
static bool consider(judge *self, account *best, const delivery *route, const coproto_packet *packet) {
    if (!content_is_copy(route->sent, packet)) {
        return false;
    }
    account candidate = {.route = *route, .broken = delivery_breach(self, route, packet)};
    if (candidate.broken.rule != COPROTO_RULE_NONE && delivery_is_catch_up(self, route, packet)) {
        candidate.broken = NO_BREACH;
        candidate.is_catch_up = true;
    }
    if (is_host_only(packet->type)) {
        span handling = handling_of(self, route->sent);
        candidate.lacks_authority =
            !route->sent->witnessed &&
            !session_may_be_host(self, route->sender, handling.earliest, handling.latest);
    }
    /* Of two equally bad accounts, the later line is the likelier. */
    if (best->route.sent == NULL || weight(&candidate) < weight(best) ||
        (weight(&candidate) == weight(best) && route->sent->sent > best->route.sent->sent)) {
        *best = candidate;
    }
    return weight(best) == 0;
}

/* Lines can be identical. The earliest that fits proves the least, and leaves the most for later packets. */
static bool search(judge *self, account *best, client *sender, client *recipient,
                   const coproto_packet *packet) {
    const stream *lines = &sender->streams[packet->type];
    size_t next = client_pairing(recipient, sender)->next[packet->type];
    size_t start = next > lines->first ? next - 1 : lines->first;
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

static void note_open_choices(judge *self, const account *found, const coproto_packet *packet) {
    const action *sent = found->route.sent;
    uint32_t added = packet->members.given & ~sent->members.given &
                     ~(COPROTO_BIT(COPROTO_PLAYER_ID) | COPROTO_BIT(COPROTO_SERVER_TIME));
    if (added != 0 && sent->members.fate == COPROTO_MUST_ACCEPT) {
        note_choice(self, CHOICE_FILLS_DEFAULTS);
    }
    if ((sent->traits & TRAIT_UNKNOWN_MEMBER) != 0 && sent->members.fate == COPROTO_MUST_ACCEPT) {
        bool kept = (packet->traits & COPROTO_TRAIT_UNKNOWN_MEMBER) != 0;
        note_choice(self, kept ? CHOICE_FORWARDS_UNKNOWN : CHOICE_DROPS_UNKNOWN);
    }
    const excuse *grounds = &found->route.sender->rejected;
    if (grounds->until > self->now && grounds->since < sent->sent &&
        found->route.sender->last_fault != COPROTO_RULE_NONE) {
        note_choice(self,
                    grounds->rule == COPROTO_FRM_4 ? CHOICE_SKIPS_OVERSIZED : CHOICE_KEEPS_AFTER_REJECT);
    }
    switch (sent->members.fate_rule) {
    case COPROTO_O_2:
        note_choice(self, CHOICE_ACCEPTS_LONGEST_LINE);
        break;
    case COPROTO_O_13:
        note_choice(self, CHOICE_DROPS_BAD_ENTRY);
        break;
    case COPROTO_O_14:
        note_choice(self, CHOICE_MENDS_OPTIONAL);
        break;
    case COPROTO_O_16:
        note_choice(self, CHOICE_ACCEPTS_ODD_JSON);
        break;
    default:
        break;
    }
}

/* A client's disconnect may end its session or be ignored, but cannot be passed on while it plays on. */
static void note_still_present(judge *self, client *sender, const action *sent) {
    if (sender->closed != NEVER || sender->ended_by_relay || sender->leave.earliest > sent->sent) {
        return;
    }
    if (sender->leave.latest < sent->sent) {
        blame(self,
              BREACH("is still served, though its disconnect was passed on to the others", COPROTO_SES_7),
              &(occasion){.at = sender, .cause = sent});
    }
    sender->leave = (span){NEVER, NEVER};
    self->session_changed = true;
}

static void note_first_copy(judge *self, const account *found, const coproto_packet *packet,
                            coproto_time latest_twin) {
    client *sender = found->route.sender;
    action *sent = found->route.sent;
    sent->witnessed = true;
    sent->has_twin = latest_twin != sent->sent;
    if (sent->members.fate == COPROTO_MUST_REJECT) {
        return;
    }
    client_establish(self, sender, sent->sent);
    sender->last_served = later(sender->last_served, sent->sent);
    sender->last_accepted = later(sender->last_accepted, sent->sent);
    sender->activation.after = earlier(sender->activation.after, latest_twin);
    suspicion_note_active(self, sender, COPROTO_SES_2);
    note_still_present(self, sender, sent);
    if (sender->id == 0 && sender->greeted && coproto_record_has(&packet->members, COPROTO_PLAYER_ID) &&
        (packet->members.flawed & COPROTO_BIT(COPROTO_PLAYER_ID)) == 0) {
        unseen_identify(self, sender, (uint32_t)packet->members.value[COPROTO_PLAYER_ID]);
    }
    if (sent->type == COPROTO_TRANSFORM) {
        sender->last_moved = later(sender->last_moved, sent->sent);
    }
    if (sent->type == COPROTO_COMBAT_HIT) {
        combat_note_forwarded(sender, sent);
        self->had_hit = true;
    }
    note_exercised(self, blame_delivery_rule(sent->type));
    note_exercised(self, COPROTO_TRN_2);
    self->verdict.types_forwarded |= 1U << sent->type;
    note_open_choices(self, found, packet);
    if (!found->is_catch_up && sent->flushed >= self->now) {
        rate_note_forwarded(self, sender, sent);
        if (self->keep_delays) {
            LIST_ADD(self->verdict.delays, self->now - sent->sent);
        }
    }
}

/* The packet pays for every identical line that it may really be a copy of. Returns when the last was sent.
 */
static coproto_time pay_twins(const delivery *route, const coproto_packet *packet) {
    coproto_time latest = route->sent->sent;
    const stream *lines = &route->sender->streams[packet->type];
    action_pay(route->sent, route->recipient);
    size_t position = route->position + 1 > lines->unjudged ? route->position + 1 : lines->unjudged;
    for (; position < stream_end(lines) && position < route->position + MOST_TWINS; position++) {
        action *twin = stream_at(lines, position);
        if (content_is_copy(twin, packet)) {
            action_pay(twin, route->recipient);
            latest = twin->sent;
        }
    }
    return latest;
}

static void doubt_authority(judge *self, const account *found) {
    const delivery *route = &found->route;
    span handling = handling_of(self, route->sent);
    bool pending = route->sender->activation.active.latest > self->now;
    suspicion_raise(self,
                    (suspicion){.unless = UNLESS_HOST,
                                .recipient = route->recipient,
                                .id = route->sender->id,
                                .from = handling.earliest,
                                .to = handling.latest},
                    BREACH("got a packet of @, which is not the host",
                           route->sent->type == COPROTO_WORLD_STATE ? COPROTO_WLD_2 : COPROTO_NPC_1,
                           rule_if(pending, COPROTO_HST_2), COPROTO_HST_4, COPROTO_HST_5, COPROTO_HST_1,
                           COPROTO_HST_6),
                    &(occasion){.at = route->recipient, .about = route->sender, .cause = route->sent});
}

static void accept_account(judge *self, const account *found, const coproto_packet *packet,
                           const char *expected) {
    const delivery *route = &found->route;
    blame(self, found->broken,
          &(occasion){
              .at = route->recipient, .about = route->sender, .cause = route->sent, .expected = expected});
    if (found->lacks_authority && weight(found) < 3) {
        doubt_authority(self, found);
    }
    if (found->is_catch_up) {
        note_choice(self, CHOICE_CATCHES_UP);
    } else {
        histogram_add(&self->verdict.arrivals, self->now - route->sent->sent);
    }
    if (snapshot_is_empty(packet)) {
        note_choice(self, CHOICE_EMPTY_SNAPSHOTS);
        return;
    }
    size_t *next = &client_pairing(route->recipient, route->sender)->next[packet->type];
    *next = *next > route->position ? *next : route->position + 1;
    coproto_time latest_twin = pay_twins(route, packet);
    if (!route->sent->witnessed && !found->lacks_authority) {
        note_first_copy(self, found, packet, latest_twin);
    }
}

static breach changed_member(const action *sent, uint32_t changes) {
    const uint32_t animation = COPROTO_BIT(COPROTO_ANIMATION_DIRECTION) | COPROTO_BIT(COPROTO_AIM_PITCH) |
                               COPROTO_BIT(COPROTO_TURN_DELTA);
    static const coproto_rule RULES[COPROTO_GAMEPLAY_TYPES] = {[COPROTO_TRANSFORM] = COPROTO_TRN_1,
                                                               [COPROTO_NPC_STATE] = COPROTO_NPC_2,
                                                               [COPROTO_WORLD_STATE] = COPROTO_WLD_4,
                                                               [COPROTO_COMBAT_HIT] = COPROTO_CMB_1};
    if (sent->members.fate >= COPROTO_SHOULD_REJECT) {
        return BREACH("got a packet made from a line of @ that the relay was to reject",
                      sent->members.fate_rule, rule_if(sent->traits & TRAIT_UNKNOWN_MEMBER, COPROTO_FRM_8));
    }
    bool only_animation = changes != 0 && (changes & ~animation) == 0;
    breach broken = BREACH("got a packet of @ that the relay had changed",
                           only_animation ? COPROTO_TRN_6 : RULES[sent->type],
                           rule_if(changes & COPROTO_BIT(COPROTO_CELL_ID), COPROTO_TRN_4),
                           rule_if(changes & COPROTO_BIT(COPROTO_WORLDSPACE_ID), COPROTO_TRN_5),
                           rule_if(sent->type == COPROTO_WORLD_STATE, COPROTO_HST_7));
    blame_traits(&broken, sent->traits & ~(unsigned)(TRAIT_FAST | TRAIT_LONG));
    return broken;
}

/* No line matches: finds the sender's recent line that is most like the packet. */
static account nearest_account(const judge *self, client *sender, client *recipient,
                               const coproto_packet *packet, uint32_t *changes) {
    /* Distances count changed members. */
    enum { UNREADABLE_DISTANCE = 2, SETTLED_DISTANCE = 8, MOST_LINES = 512 };
    account best = {0};
    int best_distance = INT_MAX;
    const int searched[] = {(int)packet->type, OTHER_STREAM};
    for (size_t i = 0; i < COUNT_OF(searched); i++) {
        const stream *lines = &sender->streams[searched[i]];
        for (size_t back = 1; back <= lines->kept.count && back <= MOST_LINES; back++) {
            action *sent = stream_at(lines, stream_end(lines) - back);
            if (sent->flushed + self->settings.deadline < self->now) {
                break;
            }
            bool readable = sent->type == packet->type;
            if (action_is_paid(sent, recipient) ||
                (!readable && sent->members.fate < COPROTO_SHOULD_REJECT)) {
                continue;
            }
            uint32_t differing = readable ? content_nearest_changes(sent, packet) : 0;
            int distance = (readable ? __builtin_popcount(differing) : UNREADABLE_DISTANCE) +
                           (sent->flushed < self->now ? SETTLED_DISTANCE : 0);
            if (distance < best_distance) {
                best = (account){.route = {sender, recipient, sent, stream_end(lines) - back},
                                 .broken = changed_member(sent, differing)};
                best_distance = distance;
                *changes = differing;
            }
        }
    }
    return best;
}

/* A line that could not be read may be forwarded for a while, and repeated as catch-up for longer. */
static bool may_be_unreadable_line(const judge *self, const client *sender, const client *recipient,
                                   const coproto_packet *packet) {
    bool may_be_latest = packet->type != COPROTO_COMBAT_HIT &&
                         recipient->last_invitation > self->now - self->settings.deadline &&
                         (packet->type != COPROTO_TRANSFORM || sender->last_moved < sender->unreadable_at);
    return sender->unreadable_at != 0 &&
           (may_be_latest || self->now < sender->unreadable_at + 2 * late_allowance(self));
}

static const action *judge_unmatched(judge *self, client *sender, client *recipient,
                                     const coproto_packet *packet) {
    if (sender != NULL && (sender->traffic.flooded || sender->streams[packet->type].lost)) {
        return NULL;
    }
    uint32_t changes = 0;
    account nearest =
        sender != NULL ? nearest_account(self, sender, recipient, packet, &changes) : (account){0};
    if (nearest.route.sent == NULL) {
        blame(self,
              BREACH("got a packet in the name of @, which sent nothing like it",
                     rule_if(packet->type == COPROTO_WORLD_STATE, COPROTO_HST_7),
                     rule_if(sender == NULL, COPROTO_TRN_2), blame_delivery_rule(packet->type), COPROTO_TRN_2,
                     COPROTO_FRM_1, COPROTO_FRM_4, COPROTO_FRM_5),
              &(occasion){.at = recipient, .about = sender});
        return NULL;
    }
    text expected = {0};
    if (changes != 0 && nearest.route.sent->members.fate < COPROTO_SHOULD_REJECT) {
        text_printf(&expected, "%s unchanged", coproto_member_name((coproto_member)__builtin_ctz(changes)));
    }
    if (nearest.route.sent->type == packet->type) {
        accept_account(self, &nearest, packet, expected.bytes);
    } else {
        blame(self, nearest.broken,
              &(occasion){.at = recipient, .about = sender, .cause = nearest.route.sent});
    }
    text_free(&expected);
    return nearest.route.sent;
}

/* A client whose welcome is still on the way may have any id that nobody else surely has. */
static bool may_have_id(const client *each, double id, const client *named) {
    return each->id != 0 ? each->id == id : named == NULL || named->leave.earliest != NEVER;
}

/* Searches the lines of the clients that may have the id, or with `others`, of the rest. */
static account search_clients(judge *self, client *recipient, const coproto_packet *packet, bool others,
                              const client *named) {
    account best = {0};
    for (size_t i = self->clients.count; i-- > 0;) {
        client *each = self->clients.items[i];
        if (may_have_id(each, packet->members.value[COPROTO_PLAYER_ID], named) != others &&
            search(self, &best, each, recipient, packet)) {
            break;
        }
    }
    return best;
}

/* If the packet may be from several clients, it pays for each one's line and proves nothing of any. */
static bool pay_if_ambiguous(judge *self, client *recipient, const coproto_packet *packet,
                             const account *found, const client *named) {
    bool ambiguous = false;
    FOR_EACH_CLIENT(self, each) {
        account other = {0};
        if (each != found->route.sender &&
            may_have_id(each, packet->members.value[COPROTO_PLAYER_ID], named) &&
            search(self, &other, each, recipient, packet)) {
            pay_twins(&other.route, packet);
            ambiguous = true;
        }
    }
    if (ambiguous) {
        pay_twins(&found->route, packet);
    }
    return ambiguous;
}

/* The packet has an innocent explanation. It may be the copy that is owed all the same. */
static const action *let_pass(const account *best, const coproto_packet *packet) {
    if (best->route.sent != NULL && !snapshot_is_empty(packet)) {
        pay_twins(&best->route, packet);
    }
    return NULL;
}

const action *forwarded_received(judge *self, client *recipient, const coproto_packet *packet) {
    client *named = client_with_id(self, packet->members.value[COPROTO_PLAYER_ID]);
    account best = search_clients(self, recipient, packet, false, named);
    if (weight(&best) == 0 && !snapshot_is_empty(packet) &&
        pay_if_ambiguous(self, recipient, packet, &best, named)) {
        return NULL;
    }
    double id = packet->members.value[COPROTO_PLAYER_ID];
    if (weight(&best) > 0 &&
        (recipient->has_stalled || (self->verdict.saw_outsiders && unseen_player(self, id)))) {
        return let_pass(&best, packet);
    }
    /* Only a line that is still on its way speaks against a packet cached before the transcript. */
    bool is_stale = best.route.sent == NULL || best.route.sent->flushed < self->now ||
                    snapshot_is_empty(packet) || best.route.sent->members.flawed != 0;
    if (weight(&best) > 0 && is_stale && delivery_may_be_old_cache(self, recipient, packet->type)) {
        note_choice(self, CHOICE_CATCHES_UP);
        return let_pass(&best, packet);
    }
    if (weight(&best) > 0 && named != NULL && may_be_unreadable_line(self, named, recipient, packet)) {
        return let_pass(&best, packet);
    }
    if (best.route.sent == NULL && recipient->activation.tries == 0 && packet->type != COPROTO_COMBAT_HIT) {
        blame(self, BREACH("got a gameplay packet while it was pending", COPROTO_SES_10),
              &(occasion){.at = recipient});
        return NULL;
    }
    if (best.route.sent == NULL) {
        best = search_clients(self, recipient, packet, true, named);
        /* A rejected line's flawed members match anything, which is no proof of another sender. */
        if (best.route.sent == NULL || (named != NULL && best.route.sent->members.flawed != 0)) {
            return named == NULL && unseen_player(self, id) ? NULL
                                                            : judge_unmatched(self, named, recipient, packet);
        }
        best.broken = BREACH("got a packet of @ with another playerId", COPROTO_TRN_2,
                             rule_if(packet->type == COPROTO_WORLD_STATE, COPROTO_HST_7));
        accept_account(self, &best, packet, "its sender's playerId");
    } else {
        bool is_about_entries = best.broken.rule == COPROTO_NPC_2 || best.broken.rule == COPROTO_NPC_5;
        accept_account(self, &best, packet, is_about_entries ? "the entries that are relevant to it" : NULL);
    }
    return best.route.sent;
}
