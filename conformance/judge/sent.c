#include "judge/sent.h"

#include "judge/clients.h"
#include "judge/conduct.h"
#include "judge/content.h"
#include "judge/interest.h"
#include "judge/rate.h"
#include "judge/session.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_LINE = 4096, ADDED_MEMBERS = 1024, ADDED_TO_ENTRY = 100, WIDEST_NUMBER = 26, WIDEST_ESCAPE = 6 };

/* The most that the line can grow to when a relay writes it out again (FRM-14). */
static size_t forwarded_size_bound(const char *line, size_t length, size_t npc_count) {
    size_t size = ADDED_MEMBERS + ADDED_TO_ENTRY * npc_count;
    bool in_string = false;
    bool in_number = false;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)line[i];
        if (byte == '"') {
            in_string = !in_string;
            size++;
        } else if (in_string) {
            size += isalnum(byte) || byte == ' ' ? 1 : WIDEST_ESCAPE;
            i += byte == '\\';
        } else if (isdigit(byte) || (in_number && byte == '.')) {
            size += in_number ? 1 : WIDEST_NUMBER;
        } else if (!isspace(byte)) {
            size += 2;
        }
        in_number = !in_string && (isdigit(byte) || byte == '.');
    }
    return size;
}

static unsigned traits_of(const char *line, size_t length, const coproto_packet *packet) {
    unsigned traits = length > LONG_LINE ? TRAIT_LONG : 0;
    if ((packet->traits & COPROTO_TRAIT_UNKNOWN_MEMBER) != 0) {
        traits |= TRAIT_UNKNOWN_MEMBER;
    }
    if (length > 0 &&
        (line[0] != '{' || memchr(line, '\\', length) != NULL || memchr(line, '\t', length) != NULL)) {
        traits |= TRAIT_SPELLED;
    }
    return traits;
}

static void leave_open(action *sent) {
    if (sent->members.fate < COPROTO_MAY_ACCEPT) {
        sent->members.fate = COPROTO_MAY_ACCEPT;
        sent->members.fate_rule = COPROTO_RULE_NONE;
    }
}

static void extend(const judge *self, excuse *grounds, const action *sent, coproto_rule rule) {
    if (grounds->until < self->now) {
        grounds->since = self->now;
    }
    grounds->until = sent->flushed + late_allowance(self);
    grounds->rule = rule;
}

static void note_grounds_for_closing(judge *self, client *sender, const action *sent,
                                     const coproto_packet *packet, bool active) {
    coproto_rule rule = sent->members.fate_rule;
    /* A line of spaces is not an empty one. */
    bool blank = rule == COPROTO_FRM_11 && sent->type == COPROTO_NO_PACKET &&
                 (sent->excerpt_length == 0 || (sent->excerpt_length == 1 && sent->excerpt[0] == '\r'));
    bool only_unknown = rule == COPROTO_FRM_13 && packet->issue_count <= 1;
    bool out_of_turn = !active && sent->type != COPROTO_HELLO &&
                       (sent->type != COPROTO_TRANSFORM || !self->settings.limits.legacy_activation);
    if (blank || sent->members.fate == COPROTO_SHOULD_ACCEPT || (only_unknown && active)) {
        extend(self, &sender->frowned_on, sent, rule);
    } else if (sent->members.fate >= COPROTO_MAY_ACCEPT || out_of_turn) {
        extend(self, &sender->rejected, sent, rule);
    } else if (sent->type == COPROTO_KEEP_ALIVE) {
        extend(self, &sender->frowned_on, sent, COPROTO_LIM_11);
    }
    if (sent->type == COPROTO_HELLO && sent->members.fate < COPROTO_MAY_ACCEPT &&
        (active || sender->activation.tries > 0)) {
        extend(self, &sender->frowned_on, sent, COPROTO_SES_12);
    }
    if (sent->members.fate == COPROTO_MUST_REJECT && !blank) {
        sender->last_fault = rule;
        self->junk_until = sender->rejected.until;
    }
}

/* The SHOULD that asks a relay not to activate on this line, if there is one. */
static coproto_rule activation_doubt(const action *sent) {
    if (sent->type == COPROTO_KEEP_ALIVE || sent->type == COPROTO_UNKNOWN_TYPE) {
        return COPROTO_SES_8;
    }
    return sent->members.fate == COPROTO_SHOULD_REJECT ? sent->members.fate_rule : COPROTO_RULE_NONE;
}

static void try_activation(judge *self, client *sender, action *sent, bool unreadable) {
    activation *state = &sender->activation;
    if (sent->members.fate == COPROTO_MUST_REJECT) {
        sender->sent_invalid_gameplay |= is_gameplay(sent->type);
        return;
    }
    /* The refusal of an earlier try, for want of a slot, may still be on its way. */
    session_infer(self);
    if (state->demand.sent != NEVER && !state->has_room && !state->shown) {
        extend(self, &sender->rejected, sent, COPROTO_O_11);
        sender->rejected.since = earlier(sender->rejected.since, state->demand.sent);
    }
    coproto_rule doubt = unreadable ? COPROTO_RULE_NONE : activation_doubt(sent);
    if (state->tries == 0 || doubt == COPROTO_RULE_NONE) {
        state->doubt = doubt;
    }
    bool is_hello = sent->type == COPROTO_HELLO;
    bool demands = sent->members.fate == COPROTO_MUST_ACCEPT &&
                   (is_hello || (sent->type == COPROTO_TRANSFORM && self->settings.limits.legacy_activation));
    if (demands || (is_hello && state->tries == 0 && sent->members.fate == COPROTO_SHOULD_ACCEPT)) {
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
    sent->may_activate = sent->invites_catch_up = true;
    self->session_changed = true;
}

static void note_special_types(judge *self, client *sender, action *sent, bool active) {
    if (sent->type == COPROTO_KEEP_ALIVE && sent->members.fate == COPROTO_MUST_ACCEPT) {
        sender->last_keep_alive = sent->sent;
    } else if (sent->type == COPROTO_HELLO && active) {
        sender->repeated_hello = sent->may_activate = sent->invites_catch_up = true;
        note_exercised(self, COPROTO_SES_12);
    } else if (sent->type >= COPROTO_WELCOME && sent->type <= COPROTO_SESSION_ENDED) {
        self->spoofed_until[sent->type] = sent->flushed + late_allowance(self);
    }
    if (sent->type == COPROTO_DISCONNECT) {
        sender->asked_to_leave = true;
        sender->leave.earliest = earlier(sender->leave.earliest, sent->sent);
        self->session_changed = true;
    }
    if (coproto_record_has(&sent->members, COPROTO_SERVER_TIME)) {
        self->supplied_time = sent->members.value[COPROTO_SERVER_TIME];
    }
}

static action *add_line(judge *self, client *sender, const coproto_packet *packet, const char *line,
                        size_t length, unsigned traits) {
    self->now++;
    action *sent = action_add(self, sender, packet->type, line, length);
    sent->members = packet->members;
    if (packet->npc_count > 0) {
        sent->npcs = (coproto_record *)memory_copy(packet->npcs, packet->npc_count * sizeof *packet->npcs);
        sent->npc_count = packet->npc_count;
    }
    sent->type_hash = content_type_hash(packet);
    sent->traits = traits | traits_of(line, length, packet);
    if ((sent->traits & TRAIT_LONG) != 0) {
        sender->last_long_line = sent->sent;
    }
    rate_note_sent(self, sender, sent);
    if (length > LONG_LINE && forwarded_size_bound(line, length, sent->npc_count) > COPROTO_MAX_LINE) {
        leave_open(sent);
        note_exercised(self, COPROTO_FRM_14);
    }
    note_exercised(self, sent->members.fate_rule);

    bool active = session_sent_while_active(self, sender, sent);
    note_grounds_for_closing(self, sender, sent, packet, active);
    if (sent->throttled) {
        leave_open(sent);
    }
    bool unreadable =
        (packet->traits & COPROTO_TRAIT_REPEATED_NAME) != 0 && sent->members.fate != COPROTO_MUST_REJECT;
    if (unreadable) {
        sender->unreadable_at = self->now + 1;
        self->unknown_cached_at = self->now;
    }
    if (!active) {
        try_activation(self, sender, sent, unreadable);
    }
    note_special_types(self, sender, sent, active);
    if (unreadable || (sent->type == COPROTO_TRANSFORM && sent->members.fate != COPROTO_MUST_REJECT &&
                       interest_may_move(self, sender, &sent->members))) {
        sent->invites_catch_up = true;
    }
    if (sent->invites_catch_up) {
        sender->last_invitation = sent->flushed;
    }
    self->now++;
    return sent;
}

static void add_oversized_line(judge *self, client *sender) {
    static const char STAND_IN[] = "a line of more than 65,536 bytes";
    coproto_packet packet = {.type = COPROTO_NO_PACKET,
                             .members = {.fate = COPROTO_MUST_REJECT, .fate_rule = COPROTO_FRM_4}};
    conduct_check(self, sender, add_line(self, sender, &packet, STAND_IN, sizeof STAND_IN - 1, 0));
}

void sent_unknown(judge *self, client *sender, coproto_time until) {
    static const char STAND_IN[] = "bytes that the capture lacks";
    coproto_packet packet = {
        .type = COPROTO_NO_PACKET, .members.fate = COPROTO_MAY_ACCEPT, .traits = COPROTO_TRAIT_REPEATED_NAME};
    action *sent = add_line(self, sender, &packet, STAND_IN, sizeof STAND_IN - 1, 0);
    sent->may_activate = true;
    sent->done = sent->flushed = sender->last_invitation =
        later(sent->flushed, until + self->settings.deadline);
    sender->rejected.until = sent->flushed + late_allowance(self);
    sender->unreadable_at = self->unknown_cached_at = later(sender->unreadable_at, until);
}

void sent_bytes(judge *self, client *sender, const char *bytes, size_t length) {
    sender->last_byte = self->now;
    /* A relay may give up on an oversized line at any point of it. */
    if (sender->outbound.skipping) {
        sender->rejected.until = self->now + self->settings.deadline + late_allowance(self);
    }
    bool cut = sender->outbound.held_length > 0 || !sender->greeted;
    for (;;) {
        const char *line = NULL;
        size_t line_length = 0;
        coproto_frame frame = coproto_framer_next(&sender->outbound, &bytes, &length, &line, &line_length);
        memory_require(frame != COPROTO_FRAME_NO_MEMORY);
        if (frame == COPROTO_FRAME_MORE) {
            break;
        }
        cut |= length > 0;
        if (frame == COPROTO_FRAME_OVERSIZED) {
            add_oversized_line(self, sender);
            continue;
        }
        coproto_packet packet;
        memory_require(coproto_validate(line, line_length, COPROTO_FROM_CLIENT, &packet));
        if (!sender->outbound_lost || packet.type != COPROTO_NO_PACKET) {
            conduct_check(self, sender,
                          add_line(self, sender, &packet, line, line_length, cut ? TRAIT_CUT : 0));
            note_packet(self, sender, true, packet.type);
        }
        sender->outbound_lost = false;
        coproto_packet_free(&packet);
    }
    /* O-2: a line may be refused on reaching 65,536 bytes, with or without its LF. */
    if (sender->outbound.held_length >= COPROTO_MAX_LINE) {
        sender->rejected = (excuse){self->now, NEVER, COPROTO_FRM_4};
    }
}

void sent_end(judge *self, client *sender) {
    const coproto_framer *framer = &sender->outbound;
    if (framer->held_length == 0 || framer->skipping || sender->outbound_lost) {
        return;
    }
    coproto_packet packet;
    memory_require(coproto_validate(framer->held, framer->held_length, COPROTO_FROM_CLIENT, &packet));
    if (packet.members.fate < COPROTO_SHOULD_REJECT) {
        packet.members.fate = COPROTO_SHOULD_REJECT;
        packet.members.fate_rule = COPROTO_FRM_12;
    }
    add_line(self, sender, &packet, framer->held, framer->held_length, 0);
    coproto_packet_free(&packet);
}
