#include "judge/sent_effects.h"

#include "judge/excuses.h"
#include "judge/interest.h"
#include "judge/lines.h"
#include "judge/session.h"

/* Until what the relay made of the line has had its time to show. */
static time_span reaction_to(const judge *self, const sent_line *sent) {
    return (time_span){sent->sent, sent->flushed + late_allowance(self)};
}

static void allow_close(judge *self, client *sender, const sent_line *sent, excuse_kind kind,
                        coproto_rule stand_in) {
    excuse_grant(self, sender,
                 (excuse){.kind = kind, .during = reaction_to(self, sent), .stand_in = stand_in});
}

static bool must_activate(const judge *self, coproto_type type) {
    return type == COPROTO_HELLO ||
           (coproto_describe(type)->sets_scope && self->settings.limits.legacy_activation);
}

static void note_grounds_for_closing(judge *self, client *sender, const sent_line *sent,
                                     const coproto_packet *packet, bool active) {
    coproto_rule rule = sent->members.fate_rule;
    /* A line of spaces is not an empty one. */
    bool blank = rule == COPROTO_FRM_11 && sent->type == COPROTO_NO_PACKET &&
                 (sent->excerpt_length == 0 || (sent->excerpt_length == 1 && sent->excerpt[0] == '\r'));
    bool only_unknown = rule == COPROTO_FRM_13 && packet->issue_count <= 1;
    if (blank || sent->members.fate == COPROTO_SHOULD_ACCEPT || (only_unknown && active)) {
        allow_close(self, sender, sent, EXCUSE_SHOULD_TAKE_LINE, rule);
    } else if (sent->members.fate >= COPROTO_MAY_ACCEPT || (!active && !must_activate(self, sent->type))) {
        excuse_kind kind = sent->type == COPROTO_DISCONNECT               ? EXCUSE_ASKED_TO_LEAVE
                           : rule == COPROTO_FRM_4 || rule == COPROTO_O_2 ? EXCUSE_OVERSIZED_LINE
                                                                          : EXCUSE_REJECTED_LINE;
        allow_close(self, sender, sent, kind, COPROTO_RULE_NONE);
    } else if (sent->type == COPROTO_KEEP_ALIVE) {
        allow_close(self, sender, sent, EXCUSE_SHOULD_TAKE_LINE, COPROTO_LIM_11);
    }
    if (sent->members.fate == COPROTO_MUST_REJECT && !blank) {
        sender->last_fault = rule;
        sender->last_fault_at = sent->sent;
    }
    if (sent->members.fate == COPROTO_MUST_REJECT ? !blank : rule == COPROTO_O_16) {
        self->junk_until = reaction_to(self, sent).latest;
    }
}

/* A relay that breaks SES-12 may treat the client as new. What that costs the client shows at once, or stays
 * until the client's own next packet of that kind sets it again. */
static void note_second_hello(judge *self, client *sender, sent_line *sent) {
    time_span at_once = reaction_to(self, sent);
    time_span from_now = {sent->sent, NEVER};
    bool may_be_host = session_may_be_host(self, sender, sent->sent, sent->done);
    const excuse costs[] = {
        {.kind = EXCUSE_SHOULD_TAKE_LINE, .during = at_once},
        {.kind = EXCUSE_HELLO_ID, .during = at_once},
        {.kind = may_be_host ? EXCUSE_HELLO_OF_HOST : EXCUSE_HELLO_OF_OTHER, .during = at_once},
        {.kind = EXCUSE_HELLO_SCOPE, .during = from_now},
        {.kind = EXCUSE_HELLO_SEQUENCE, .during = from_now},
        {.kind = EXCUSE_HELLO_SLOT, .during = from_now}};
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        excuse cost = costs[i];
        cost.stand_in = COPROTO_SES_12;
        excuse_grant(self, sender, cost);
    }
    sender->activation.second_hellos++;
    sender->activation.moved_since_hello = false;
    sent->may_activate = true;
    note_exercised(self, COPROTO_SES_12);
}

/* The SHOULD that asks a relay not to activate on this line, if there is one. */
static coproto_rule activation_doubt(const sent_line *sent) {
    if (sent->type == COPROTO_KEEP_ALIVE || sent->type == COPROTO_UNKNOWN_TYPE) {
        return COPROTO_SES_8;
    }
    return sent->members.fate == COPROTO_SHOULD_REJECT ? sent->members.fate_rule : COPROTO_RULE_NONE;
}

static void try_activation(judge *self, client *sender, sent_line *sent) {
    activation *state = &sender->activation;
    if (sent->members.fate == COPROTO_MUST_REJECT) {
        sender->sent_invalid_gameplay |= coproto_is_forwarded(sent->type);
        return;
    }
    /* The refusal of an earlier try, for want of a slot, may still be on its way. */
    session_infer(self);
    if (state->demand.sent != NEVER && !state->has_room && !state->shown) {
        excuse_grant(self, sender,
                     (excuse){.kind = EXCUSE_RELAY_FULL,
                              .during = {state->demand.sent, reaction_to(self, sent).latest}});
    }
    coproto_rule doubt = sent->is_unknown ? COPROTO_RULE_NONE : activation_doubt(sent);
    if (state->tries == 0 || doubt == COPROTO_RULE_NONE) {
        state->doubt = doubt;
    }
    bool is_hello = sent->type == COPROTO_HELLO;
    bool demands = line_must_be_taken(sent) && must_activate(self, sent->type);
    if (demands ||
        (is_hello && state->tries == 0 && sent->members.fate == COPROTO_SHOULD_ACCEPT && !sent->throttled)) {
        state->demand.promise = demands ? COPROTO_RULE_NONE : sent->members.fate_rule;
        state->demand.sent = sent->sent;
        state->demand.done = sent->done;
        state->demand.place = sent->place;
        state->demand.traits = sent->traits;
        /* Any other line may have activated it without a word, and then hello needs no answer (O-9). */
        state->demand.needs_answer =
            is_hello && (state->tries == 0 || (state->said_hello && !state->tried_gameplay));
        sender->last_accepted = demands ? sent->sent : sender->last_accepted;
    }
    state->said_hello |= demands && is_hello && state->tries == 0;
    state->tried_gameplay |= !is_hello || !demands;
    state->first_try = earlier(state->first_try, sent->sent);
    state->tries++;
    sent->may_activate = true;
    note_session_changed(self, sender);
}

static void note_special_types(judge *self, client *sender, const sent_line *sent) {
    if (sent->type == COPROTO_KEEP_ALIVE && line_must_be_taken(sent)) {
        sender->last_keep_alive = sent->sent;
    } else if (coproto_describe(sent->type)->sender == COPROTO_SENT_BY_RELAY) {
        self->spoofed_until[sent->type] = reaction_to(self, sent).latest;
    }
    if (sent->type == COPROTO_DISCONNECT) {
        sender->asked_to_leave_at = sent->sent;
        session_may_have_left(self, sender, sent->sent);
    }
    if (coproto_record_has(&sent->members, COPROTO_SERVER_TIME)) {
        self->supplied_time = sent->members.value[COPROTO_SERVER_TIME];
    }
}

void sent_effects_note(judge *self, client *sender, sent_line *sent, const coproto_packet *packet) {
    bool active = session_sent_while_active(self, sender, sent);
    bool may_be_taken = sent->members.fate != COPROTO_MUST_REJECT;
    note_grounds_for_closing(self, sender, sent, packet, active);
    if (sent->type == COPROTO_HELLO && may_be_taken && (active || sender->activation.tries > 0)) {
        note_second_hello(self, sender, sent);
    }
    if (!active) {
        try_activation(self, sender, sent);
    }
    note_special_types(self, sender, sent);
    line_ends_excuses(self, sender, sent);
    sent->may_activate |= sent->is_unknown;
    sent->invites_catch_up = sent->may_activate;
    if (coproto_describe(sent->type)->sets_scope && may_be_taken) {
        /* To a relay that has forgotten the scope, any is a new one. */
        sent->invites_catch_up |=
            !sender->activation.moved_since_hello || interest_may_move(self, sender, &sent->members);
        sender->activation.moved_since_hello = true;
    }
    if (sent->invites_catch_up) {
        sender->last_invitation = later(sender->last_invitation, sent->flushed);
    }
}
