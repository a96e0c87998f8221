#include "judge/forwarded.h"

#include "judge/accounts.h"
#include "judge/backlog.h"
#include "judge/catch_up.h"
#include "judge/choices_shown.h"
#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/content.h"
#include "judge/deferred.h"
#include "judge/delivery.h"
#include "judge/lines.h"
#include "judge/outsiders.h"
#include "judge/parts.h"
#include "judge/rate.h"
#include "judge/session.h"
#include "judge/snapshot.h"
#include "judge/unknown_lines.h"
#include "judge/witness.h"

#include <stdlib.h>

/* How far ahead identical lines are looked for; further on, they are past any rate. */
enum { MOST_TWINS = 256 };

static void note_first_copy(judge *self, const account *found, const coproto_packet *packet,
                            coproto_time latest_twin) {
    sent_line *sent = found->route.sent;
    witness_note(self, &found->route, packet, latest_twin);
    if (sent->members.fate == COPROTO_MUST_REJECT) {
        return;
    }
    if (combat_is_hit(sent)) {
        combat_note_forwarded(self, found->route.sender, sent);
    }
    note_exercised(self, coproto_describe(sent->type)->rules.routing);
    self->verdict.types_forwarded |= (int)sent->type < COPROTO_GAMEPLAY_TYPES ? 1U << sent->type : 0;
    choices_note_first_copy(self, found, packet);
    if (!found->is_catch_up && sent->flushed >= self->now) {
        rate_note_forwarded(self, found->route.sender, found->route.recipient, sent);
        if (self->keep_delays) {
            LIST_ADD(self->verdict.delays, self->now - sent->sent);
        }
    }
}

/* The copy may show that the relay handled the line too early or too late to take it. */
static void tell_parts(judge *self, const account *found) {
    const sent_line *sent = found->route.sent;
    certainty before = sent->refused.is_due;
    FOR_EACH_PART_WITH(copied, part, self) {
        part->hooks->copied(part, &found->route, found->is_catch_up);
    }
    if (before != sent->refused.is_due && !sent->has_twin) {
        report(self, delivery_refusal_breach(sent),
               &(occasion){.at = found->route.recipient,
                           .about = found->route.sender,
                           .cause = sent,
                           .player_id = found->route.sender->id,
                           .type = coproto_describe(sent->type)});
    }
}

/* The packet counts for every identical line that it may be a copy of. Returns when the last was sent. */
static coproto_time deliver_twins(const delivery *route, const coproto_packet *packet) {
    coproto_time latest = route->sent->sent;
    const stream *lines = &route->sender->streams[packet->type];
    line_note_delivered(route->sent, route->recipient);
    size_t position = route->position + 1 > lines->unjudged ? route->position + 1 : lines->unjudged;
    for (; position < stream_end(lines) && position < route->position + MOST_TWINS; position++) {
        sent_line *twin = stream_at(lines, position);
        if (content_is_copy(twin, packet)) {
            line_note_delivered(twin, route->recipient);
            latest = twin->sent;
        }
    }
    return latest;
}

/* If this can only be a line from between the two twins, the copy before it was that of the rejected one. */
static void decide_between_twins(judge *self, const delivery *route, pairing *pair,
                                 coproto_time latest_twin) {
    if (pair->either.twin == 0 || pair->either.type != route->sent->type) {
        return;
    }
    const stream *lines = &route->sender->streams[route->sent->type];
    if (pair->either.rejected >= lines->first && latest_twin < stream_at(lines, pair->either.twin)->sent) {
        const sent_line *rejected = stream_at(lines, pair->either.rejected);
        report(self,
               BREACH(SYMPTOM_NOT_REJECTED, "got a packet of @ that the relay was to reject",
                      rejected->members.fate_rule),
               &(occasion){.at = route->recipient,
                           .about = route->sender,
                           .cause = rejected,
                           .actual = "its copy, ahead of the next line's"});
    }
    pair->either.twin = 0;
}

static void take_copy(judge *self, const account *found, const coproto_packet *packet) {
    const delivery *route = &found->route;
    choices_note_copy(self, found, packet);
    if (!found->is_catch_up) {
        histogram_add(&self->verdict.arrivals, self->now - route->sent->sent);
    }
    if (snapshot_is_empty(packet)) {
        return;
    }
    pairing *pair = client_pairing(route->recipient, route->sender);
    if (!found->is_catch_up) {
        backlog_note_copy(self, route->recipient, route->sent);
    }
    coproto_time latest_twin = deliver_twins(route, packet);
    if (!found->is_catch_up) {
        decide_between_twins(self, route, pair, latest_twin);
    }
    if (found->rejected_twin.sent != NULL) {
        pair->either.type = packet->type;
        pair->either.rejected = found->rejected_twin.position;
        pair->either.twin = route->position;
        pair->next[packet->type] = found->rejected_twin.position + 1;
        return;
    }
    size_t *next = &pair->next[packet->type];
    *next = *next > route->position ? *next : route->position + 1;
    if (!route->sent->witnessed && !found->lacks_authority) {
        note_first_copy(self, found, packet, latest_twin);
    }
    tell_parts(self, found);
}

/* If the packet may be from several clients, it counts for each one's line and proves nothing of any. */
static bool deliver_if_ambiguous(judge *self, const account *found, const coproto_packet *packet) {
    uint32_t id = id_in(packet, COPROTO_PLAYER_ID);
    const client *named = client_with_id(self, id);
    bool ambiguous = false;
    FOR_EACH_CLIENT(self, each) {
        if (each != found->route.sender && account_may_have_id(each, id, named)) {
            account other = account_from(self, each, found->route.recipient, packet);
            if (account_is_legal(&other)) {
                deliver_twins(&other.route, packet);
                ambiguous = true;
            }
        }
    }
    if (ambiguous) {
        deliver_twins(&found->route, packet);
    }
    return ambiguous;
}

static const excuse *doubt_authority(judge *self, const delivery *route, symptom_set also,
                                     const occasion *seen) {
    const sent_line *sent = route->sent;
    bool pending = route->sender->activation.active.latest > self->now;
    symptom_set symptoms = SYMPTOM_WRONG_HOST | SYMPTOM_BY_HOST | also |
                           symptom_if(session_would_win_election(self, route->sender), SYMPTOM_BY_ELECTION);
    return deferred_report(self,
                           (session_claim){.kind = CLAIM_IS_HOST,
                                           .recipient = route->recipient,
                                           .id = route->sender->id,
                                           .during = {sent->sent, earlier(sent->done, self->now)}},
                           BREACH(symptoms, "got a packet of @, which is not the host",
                                  coproto_describe(sent->type)->rules.wrong_sender,
                                  rule_if(pending, COPROTO_HST_2), COPROTO_HST_4, COPROTO_HST_5,
                                  COPROTO_HST_1, COPROTO_HST_6),
                           seen);
}

/* What else the packet could be, if the relay were late or the judge lacked its line. */
static symptom_set other_readings(judge *self, const account *found, const coproto_packet *packet,
                                  occasion *seen) {
    const sent_line *sent = found->route.sent;
    bool is_exact = sent != NULL && (found->broken.symptoms & (SYMPTOM_CHANGED | SYMPTOM_WRONG_ID)) == 0 &&
                    sent->type == packet->type && content_is_copy(sent, packet) &&
                    !snapshot_is_empty(packet) && !coproto_record_has_flaw(&sent->members);
    /* Past the settle time, a packet of a client that is there is likelier to be a faulty copy. */
    const client *sender = found->route.sender;
    coproto_time lateness = sender != NULL && sender->closed == NEVER ? 0 : self->settings.deadline;
    /* Only a line that is still on its way speaks against catch-up. */
    coproto_time invited = is_exact && sent->flushed >= self->now
                               ? NEVER
                               : catch_up_invited_at(self, seen->at, packet->type, lateness);
    if (invited != NEVER) {
        seen->when = (time_span){invited, self->now};
    }
    bool may_be_outsiders =
        (sent == NULL || self->verdict.saw_outsiders) && outsider_may_have_id(self, seen->player_id);
    bool is_late = is_exact && sent->sent + self->settings.deadline < backlog_arrival(self, seen->at);
    return symptom_if(is_late, SYMPTOM_BY_DELAY) |
           symptom_if(invited != NEVER && unknown_lines_may_be_cached(self, packet, invited),
                      SYMPTOM_AS_CATCH_UP) |
           symptom_if(may_be_outsiders, SYMPTOM_BY_OUTSIDER);
}

static char *describe_expected(const account *found) {
    if (found->changed != NULL) {
        return string_printf("%s unchanged", coproto_field_name(found->changed));
    }
    if ((found->broken.symptoms & SYMPTOM_WRONG_ID) != 0) {
        return string_printf("its sender's playerId");
    }
    bool is_about_entries = found->broken.likeliest == coproto_rule_in_force(COPROTO_NPC_2) ||
                            found->broken.likeliest == coproto_rule_in_force(COPROTO_NPC_5);
    return is_about_entries ? string_printf("the entries that are relevant to it") : NULL;
}

static const excuse *report_account(judge *self, const account *found, const coproto_packet *packet) {
    char *expected = describe_expected(found);
    occasion seen = {.at = found->route.recipient,
                     .about = found->route.sender,
                     .cause = found->route.sent,
                     .expected = expected,
                     .player_id = id_in(packet, COPROTO_PLAYER_ID),
                     .type = coproto_describe(packet->type)};
    symptom_set also = other_readings(self, found, packet, &seen);
    breach broken = found->broken;
    broken.symptoms |= symptom_if(is_breach(broken), also);
    bool is_misnumbered = self->line_overtaken_at != 0 && (broken.symptoms & SYMPTOM_OUT_OF_ORDER) != 0;
    breach_suspect_first(&broken, rule_if(is_misnumbered, COPROTO_MSG_3));
    const excuse *used = report(self, broken, &seen);
    if (found->lacks_authority && !breaks_must(broken) && !excuse_prevents_finding(used)) {
        seen.expected = NULL;
        used = doubt_authority(self, &found->route, also, &seen);
    }
    if (used != NULL && used->kind == EXCUSE_HELLO_ID) {
        client_identify(self, found->route.sender, seen.player_id);
    }
    free(expected);
    return used;
}

const sent_line *forwarded_received(judge *self, client *recipient, const coproto_packet *packet) {
    account found = account_by_id(self, recipient, packet);
    if (account_is_legal(&found)) {
        if (!snapshot_is_empty(packet) && deliver_if_ambiguous(self, &found, packet)) {
            return NULL;
        }
        take_copy(self, &found, packet);
        return found.route.sent;
    }
    bool has_account = found.route.sent != NULL;
    if (!has_account) {
        bool to_pending =
            recipient->activation.tries == 0 && coproto_describe(packet->type)->audience != COPROTO_TO_TARGET;
        report(self,
               BREACH(SYMPTOM_WRONG_SESSION, "got a gameplay packet while it was pending",
                      rule_if(to_pending, COPROTO_SES_10)),
               &(occasion){.at = recipient});
        found = account_of_fault(self, recipient, packet);
    }
    if (excuse_prevents_finding(report_account(self, &found, packet))) {
        /* It may be the copy that is owed all the same. */
        if (has_account && !snapshot_is_empty(packet)) {
            deliver_twins(&found.route, packet);
        }
        return NULL;
    }
    if (found.route.sent != NULL && found.route.sent->type == packet->type) {
        take_copy(self, &found, packet);
    }
    return found.route.sent;
}
