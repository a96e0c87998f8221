#include "judge/control.h"

#include "judge/attempts.h"
#include "judge/backlog.h"
#include "judge/clients.h"
#include "judge/close_grounds.h"
#include "judge/content.h"
#include "judge/deferred.h"
#include "judge/host_conduct.h"
#include "judge/leaving.h"
#include "judge/outsiders.h"
#include "judge/session.h"

#include <cjson/cJSON.h>

/* A wrong packet of a type that a client has just sent is most likely that client's. */
static breach or_spoofed(const judge *self, const coproto_packet *packet, breach broken) {
    breach_suspect_first(&broken, rule_if(self->spoofed_until[packet->type] > self->now, COPROTO_SES_7));
    return broken;
}

static breach wrong_host(judge *self, const coproto_packet *packet, const client *named) {
    symptom_set symptoms = SYMPTOM_WRONG_HOST;
    client *host = NULL;
    FOR_EACH_CLIENT(self, each) {
        if (session_may_be_host(self, each, self->now, self->now) && each->leave.earliest == NEVER) {
            host = each;
        }
    }
    bool handed_over = false;
    FOR_EACH_CLIENT(self, former) {
        handed_over |= host != NULL && former != host && former->hosting.from != NEVER &&
                       earlier(former->closed, former->leave.latest) > host->activation.active.latest;
    }
    /* The host may have been closed, and not have seen it yet. */
    bool may_be_handing_over = handed_over || (host != NULL && close_is_possible(self, host));
    if (named != NULL && named->closed == NEVER && named->activation.active.earliest > self->now) {
        return BREACH(symptoms, "was told that @ is host, which is only pending",
                      rule_if(named->sent_invalid_gameplay, COPROTO_SES_4), COPROTO_HST_2, COPROTO_HST_3,
                      COPROTO_HST_1, rule_if(handed_over, COPROTO_HST_4), COPROTO_HST_6, named->last_fault);
    }
    bool announced = host != NULL && host->hosting.named != NEVER;
    bool present = named != NULL && named->closed == NEVER;
    coproto_rule election = handed_over ? COPROTO_HST_4 : COPROTO_HST_1;
    if (!handed_over && (self->had_host || (!present && !self->settings.fresh_relay))) {
        election = COPROTO_HST_6;
    }
    if (present) {
        symptoms |=
            SYMPTOM_BY_HOST | symptom_if(session_would_win_election(self, named), SYMPTOM_BY_ELECTION);
    }
    return BREACH(
        symptoms,
        present ? "was told that @ is host, which it is not" : "was told that @ is host, which has left",
        rule_if(announced && present && packet->type == COPROTO_WORLD_STATE_HOST, COPROTO_HST_5),
        rule_if(host != NULL && !announced, election), COPROTO_HST_3,
        rule_if(announced && present, COPROTO_HST_5), election, rule_if(!handed_over, COPROTO_HST_6),
        rule_if(!handed_over, COPROTO_HST_1), rule_if(may_be_handing_over, COPROTO_HST_4));
}

static void check_host(judge *self, client *recipient, const coproto_packet *packet, coproto_time from) {
    host_notice last = recipient->hosting.last_notice;
    uint32_t id = id_in(packet, COPROTO_HOST_PLAYER_ID);
    if (id == 0) {
        return;
    }
    note_exercised(self, COPROTO_HST_3);
    session_claim claim = {
        .kind = CLAIM_IS_HOST, .recipient = recipient, .id = id, .during = {from, self->now}};
    if (packet->type == COPROTO_WORLD_STATE_HOST && last.id != id) {
        claim.follows = last;
    }
    host_conduct_told(self, recipient, id);
    if (deferred_accept(self, &claim)) {
        return;
    }
    client *named = client_with_id(self, id);
    breach broken = or_spoofed(self, packet, wrong_host(self, packet, named));
    bool was_host = named != NULL && named->hosting.from != NEVER;
    broken.symptoms |= symptom_if(was_host && !backlog_is_behind(self, recipient), SYMPTOM_BY_DELAY);
    broken.symptoms |= symptom_if(outsider_may_have_id(self, id), SYMPTOM_BY_OUTSIDER);
    deferred_report(self, claim, broken, &(occasion){.at = recipient, .about = named});
}

static void take_id(judge *self, client *recipient, uint32_t id) {
    client *holder = client_with_id(self, id);
    if (holder != NULL && holder->leave.earliest != NEVER) {
        note_choice(self, CHOICE_REUSES_IDS);
    } else if (holder == NULL && id != 0 && id < recipient->highest_id_before) {
        /* Connections that are opened together may be welcomed in any order. */
        note_choice(self, CHOICE_NUMBERS_UNORDERED);
    }
    self->highest_id = id > self->highest_id ? id : self->highest_id;
    client_identify(self, recipient, id);
    session_claim claim = {
        .kind = CLAIM_ID_IS_FREE, .recipient = recipient, .id = id, .during = {self->now, self->now}};
    if (id != 0 && !claim_holds(self, &claim)) {
        deferred_report(self, claim,
                        BREACH(SYMPTOM_WRONG_ID, "was given the id of @, which is still open", COPROTO_SES_1),
                        &(occasion){.at = recipient, .about = holder, .expected = "an id of its own"});
    }
}

static void report_other_id(judge *self, client *recipient, const coproto_packet *packet, const char *fault,
                            coproto_rule rule) {
    uint32_t id = id_in(packet, COPROTO_PLAYER_ID);
    const client *holder = client_with_id(self, id);
    bool is_new = id != 0 && (holder == NULL || holder->leave.earliest != NEVER);
    const excuse *used =
        report(self,
               or_spoofed(self, packet,
                          BREACH(SYMPTOM_WRONG_ID | symptom_if(is_new, SYMPTOM_BY_NEW_ID), fault, rule)),
               &(occasion){.at = recipient, .about = recipient, .expected = "its own playerId"});
    if (used != NULL && used->kind == EXCUSE_HELLO_ID) {
        client_identify(self, recipient, id);
    }
}

static void on_welcome(judge *self, client *recipient, const coproto_packet *packet) {
    uint32_t id = id_in(packet, COPROTO_PLAYER_ID);
    if (recipient->id != 0) {
        if (id != recipient->id) {
            report_other_id(self, recipient, packet, "was welcomed again, with another id", COPROTO_SES_1);
        }
        return;
    }
    recipient->greeted = true;
    take_id(self, recipient, id);
    attempt_welcomed(self, recipient);
    check_host(self, recipient, packet, recipient->opened);
    if (id_in(packet, COPROTO_HOST_PLAYER_ID) != 0) {
        note_exercised(self, COPROTO_HST_8);
        return;
    }
    session_claim claim = {
        .kind = CLAIM_NO_HOST, .recipient = recipient, .during = {recipient->opened, self->now}};
    if (claim_holds(self, &claim)) {
        bool given = cJSON_GetObjectItemCaseSensitive(packet->json,
                                                      coproto_member_name(COPROTO_HOST_PLAYER_ID)) != NULL;
        if (session_count_active(self, self->now) == 0) {
            note_choice(self, given ? CHOICE_EMPTY_HOST : CHOICE_OMITS_HOST);
        }
    } else if (self->verdict.breaches[COPROTO_HST_8] == 0) {
        deferred_report(self, claim,
                        BREACH(SYMPTOM_WRONG_SESSION, "got a welcome that names no host, though there is one",
                               COPROTO_HST_8),
                        &(occasion){.at = recipient, .expected = "a worldStateHostPlayerId"});
    }
}

static void on_session_ready(judge *self, client *recipient, const coproto_packet *packet) {
    activation *state = &recipient->activation;
    uint32_t id = id_in(packet, COPROTO_PLAYER_ID);
    note_exercised(self, COPROTO_SES_2);
    if (state->tries == 0) {
        report(self,
               or_spoofed(self, packet,
                          BREACH(SYMPTOM_WRONG_SESSION,
                                 "got sessionReady, though nothing that it sent may activate it",
                                 rule_if(recipient->sent_invalid_gameplay, COPROTO_SES_4),
                                 recipient->last_fault, COPROTO_SES_2)),
               &(occasion){.at = recipient});
        return;
    }
    if (id != 0 && recipient->id != 0 && id != recipient->id) {
        report_other_id(self, recipient, packet, "got sessionReady with another id than welcome's",
                        COPROTO_SES_2);
    }
    if (state->answered && state->second_hellos > 0) {
        note_choice(self, CHOICE_READY_AGAIN);
    } else if (!state->said_hello && recipient->streams[OTHER_STREAM].kept.count == 0) {
        bool moved = recipient->streams[COPROTO_TRANSFORM].kept.count > 0;
        note_choice(self, moved ? CHOICE_READY_FOR_LEGACY : CHOICE_ANY_GAMEPLAY_ACTIVATES);
    }
    state->answered = true;
    deferred_note_active(self, recipient, COPROTO_SES_2);
    deferred_review(self);
    check_host(self, recipient, packet,
               later(state->first_try, backlog_arrival(self, recipient) - self->settings.deadline));
}

static void on_world_state_host(judge *self, client *recipient, const coproto_packet *packet) {
    uint32_t id = id_in(packet, COPROTO_HOST_PLAYER_ID);
    if (recipient->activation.tries == 0) {
        note_choice(self, CHOICE_HOST_TO_PENDING);
    } else if (id == recipient->hosting.last_notice.id) {
        note_choice(self, CHOICE_REPEATS_HOST);
    }
    check_host(self, recipient, packet, made_since(self, recipient));
    recipient->hosting.last_notice = (host_notice){id, self->now};
}

static void on_disconnect(judge *self, client *recipient, const coproto_packet *packet) {
    uint32_t id = id_in(packet, COPROTO_PLAYER_ID);
    note_exercised(self, COPROTO_SES_11);
    session_claim claim = {.kind = CLAIM_HAS_LEFT,
                           .recipient = recipient,
                           .id = id,
                           .during = {made_since(self, recipient), self->now}};
    FOR_EACH_CLIENT(self, each) {
        if (each->id == id) {
            client_pairing(recipient, each)->id_left_at = self->now;
        }
    }
    if (id == 0 || deferred_accept(self, &claim)) {
        return;
    }
    client *named = client_with_id(self, id);
    bool was_pending = named != NULL && named->activation.tries == 0;
    breach broken =
        BREACH(SYMPTOM_WRONG_SESSION | symptom_if(outsider_may_have_id(self, id), SYMPTOM_BY_OUTSIDER),
               was_pending ? "was told of the leave of @, which was never active"
                           : "was told of the leave of @, which has not left",
               COPROTO_SES_11);
    /* A pending client's own disconnect is no spoof that could have been forwarded. */
    bool own_leave = was_pending && named->asked_to_leave_at != 0;
    deferred_report(self, claim, own_leave ? broken : or_spoofed(self, packet, broken),
                    &(occasion){.at = recipient, .about = named});
}

static void on_session_ended(judge *self, client *recipient) {
    if (self->spoofed_until[COPROTO_SESSION_ENDED] <= self->now || close_is_possible(self, recipient)) {
        leaving_announced(self, recipient);
    } else if (recipient->closed == NEVER) {
        deferred_report(
            self, (session_claim){.kind = CLAIM_WAS_CLOSED, .recipient = recipient},
            BREACH(SYMPTOM_NOT_REJECTED, "got a sessionEnded that another client had sent", COPROTO_SES_7),
            &(occasion){.at = recipient});
    }
}

/* The rule that the packet breaks as a copy of the sender's line, or NONE if it may be the relay's own. */
static coproto_rule rule_against_passing_on(const client *sender, const sent_line *sent,
                                            const coproto_packet *packet) {
    /* The relay's own heartbeat would not name the client. */
    bool names_sender =
        cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(packet->json, "playerId")) == sender->id;
    if (sent->type != packet->type) {
        return COPROTO_RULE_NONE;
    }
    if (coproto_is_declared(packet->type)) {
        return rule_if(names_sender || content_is_copy(sent, packet),
                       coproto_describe(packet->type)->rules.routing);
    }
    return packet->type == COPROTO_UNKNOWN_TYPE
               ? rule_if(sent->type_hash == content_type_hash(packet), COPROTO_FRM_13)
               : rule_if(packet->type == COPROTO_KEEP_ALIVE && names_sender, COPROTO_LIM_11);
}

/* A relay may send any other type of its own (O-18); passing on a client's is another matter. */
static void on_other_type(judge *self, client *recipient, const coproto_packet *packet) {
    host_conduct_heard_other(self, recipient, packet);
    FOR_EACH_CLIENT(self, sender) {
        const stream *lines = &sender->streams[OTHER_STREAM];
        for (size_t i = lines->kept.count; sender != recipient && i-- > 0;) {
            const sent_line *sent = lines->kept.items[i];
            if (sent->flushed < self->now) {
                break;
            }
            coproto_rule broken = rule_against_passing_on(sender, sent, packet);
            if (broken != COPROTO_RULE_NONE) {
                report(self,
                       BREACH(SYMPTOM_NOT_REJECTED, "got a packet of @ that is not for forwarding", broken),
                       &(occasion){.at = recipient, .about = sender, .cause = sent});
                return;
            }
        }
    }
    note_choice(self, CHOICE_OTHER_TYPES);
}

void control_received(judge *self, client *recipient, const coproto_packet *packet) {
    switch (packet->type) {
    case COPROTO_WELCOME:
        on_welcome(self, recipient, packet);
        break;
    case COPROTO_SESSION_READY:
        on_session_ready(self, recipient, packet);
        break;
    case COPROTO_WORLD_STATE_HOST:
        on_world_state_host(self, recipient, packet);
        break;
    case COPROTO_DISCONNECT:
        on_disconnect(self, recipient, packet);
        break;
    case COPROTO_SESSION_ENDED:
        on_session_ended(self, recipient);
        break;
    default:
        on_other_type(self, recipient, packet);
        break;
    }
}
