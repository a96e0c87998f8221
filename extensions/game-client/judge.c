/* game-client in the judge: GAM-3. The descriptors hold the other rules. */
#include "judge/findings.h"
#include "judge/parts.h"
#include "judge/relay_messages.h"
#include "judge/session.h"

#include <stdlib.h>

typedef struct {
    unsigned answers_asked, answers;
    /* The first packet that came between welcome and sessionReady. It is a breach only if a hello follows. */
    bool has_stray;
    finding stray;
    sighting seen;
} handshake;

static void sent(judge_part *part, client *sender, sent_line *line, const coproto_packet *packet) {
    (void)packet;
    handshake *own = part_state_of(part, sender);
    bool is_first_try = sender->activation.tries == 0 && line->members.fate != COPROTO_MUST_REJECT;
    own->answers_asked += line->type == COPROTO_HELLO || line->is_unknown || is_first_try;
}

/* Anything may answer a rejected line (O-1), and another line may have activated the client unanswered. */
static bool only_said_hello(judge *self, const client *each) {
    const activation *state = &each->activation;
    session_infer(self);
    return each->last_fault_at == 0 && each->last_gap == 0 && each->unknown_line_at == 0 &&
           (!state->tried_gameplay || (state->said_hello && state->has_room));
}

static void note_stray(judge *self, client *recipient, handshake *own) {
    breach broken =
        BREACH(SYMPTOM_WRONG_SESSION, "got another packet between welcome and sessionReady", COPROTO_GAM_3);
    occasion seen = {.at = recipient, .expected = "sessionReady or sessionEnded"};
    own->has_stray = true;
    own->stray = finding_describe(self, broken, &seen);
    own->seen = sighting_of(self, broken, &seen);
}

static void take_answer(judge *self, client *recipient, handshake *own) {
    note_exercised(self, COPROTO_GAM_2);
    note_exercised(self, rule_if(recipient->activation.said_hello, COPROTO_GAM_3));
    if (own->has_stray && recipient->activation.said_hello) {
        own->has_stray = false;
        report_described(self, &own->seen, own->stray);
    }
    if (++own->answers > own->answers_asked && own->answers > 1 && recipient->unknown_line_at == 0) {
        report(self, BREACH(SYMPTOM_WRONG_SESSION, "got another sessionReady, unasked", COPROTO_GAM_3),
               &(occasion){.at = recipient});
    }
}

static bool received(judge_part *part, client *recipient, const coproto_packet *packet) {
    handshake *own = part_state_of(part, recipient);
    if (packet->type == COPROTO_SESSION_READY) {
        take_answer(part->whole, recipient, own);
    } else if (packet->type != COPROTO_SESSION_ENDED && recipient->id != 0 &&
               !may_have_overtaken(part->whole, recipient) && !recipient->activation.answered &&
               !own->has_stray && only_said_hello(part->whole, recipient)) {
        note_stray(part->whole, recipient, own);
    }
    return false;
}

/* A rule is put to the test by a copy of a line that has one of the members that it keeps. */
static void note_kept(judge *self, const coproto_descriptor *type, const coproto_record *members) {
    COPROTO_FOR_EACH_FIELD(field, type) {
        bool is_ours = field->change_rule == COPROTO_GAM_1 || field->change_rule == COPROTO_GAM_4;
        note_exercised(self,
                       rule_if(is_ours && coproto_record_has(members, field->member), field->change_rule));
    }
}

static void copied(judge_part *part, const delivery *route, bool is_catch_up) {
    (void)is_catch_up;
    const coproto_descriptor *type = coproto_describe(route->sent->type);
    note_kept(part->whole, type, &route->sent->members);
    if (route->sent->npc_count > 0) {
        note_kept(part->whole, type->entries, route->sent->npcs);
    }
}

static void free_client(void *state) {
    handshake *own = state;
    if (own->has_stray) {
        finding_free(&own->stray);
    }
}

const judge_hooks game_client_judge = {.client_size = sizeof(handshake),
                                       .sent = sent,
                                       .received = received,
                                       .copied = copied,
                                       .free_client = free_client};
