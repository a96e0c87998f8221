#include "judge/sent.h"

#include "judge/client_messages.h"
#include "judge/conduct.h"
#include "judge/content.h"
#include "judge/excuses.h"
#include "judge/forgetting.h"
#include "judge/line_cache.h"
#include "judge/lines.h"
#include "judge/parts.h"
#include "judge/rate.h"
#include "judge/sent_effects.h"
#include "judge/unknown_lines.h"
#include "support/forwarded_size.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_LINE = 4096 };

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

static bool repeats_name(const cJSON *object, const char *name) {
    unsigned copies = 0;
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, object) {
        copies += strcmp(member->string, name) == 0;
    }
    return copies > 1;
}

/* Whether parsers may differ on a member that the rules name. */
static bool is_ambiguous(const coproto_packet *packet) {
    if ((packet->traits & COPROTO_TRAIT_REPEATED_NAME) == 0 || packet->members.fate == COPROTO_MUST_REJECT) {
        return false;
    }
    const coproto_descriptor *type = coproto_describe(packet->type);
    bool ambiguous = type->entries != NULL || repeats_name(packet->json, "type");
    COPROTO_FOR_EACH_FIELD(field, type) {
        ambiguous = ambiguous || repeats_name(packet->json, coproto_field_name(field));
    }
    return ambiguous;
}

static void note_unknown(judge *self, client *sender, sent_line *sent, coproto_type type,
                         not_judged_reason reason) {
    sender->unknown_line_at =
        later(sender->unknown_line_at, later(self->now + 1, sent->done - self->settings.deadline));
    sent->is_unknown = true;
    unknown_lines_excuse(self, sender, type, sent->sent, sent->flushed, reason);
}

/* Only such members can be too large to forward, so they may be what a relay leaves out (FRM-14). */
static void allow_loss_of_trees(sent_line *sent) {
    COPROTO_FOR_EACH_FIELD(field, coproto_describe(sent->type)) {
        if (coproto_field_kind(field) == COPROTO_KIND_TREE && field->keeping == COPROTO_KEPT_IF_MUST_ACCEPT) {
            coproto_record_mark(&sent->members, field->member, COPROTO_IS_READABLE, false);
        }
    }
}

static sent_line *keep_line(judge *self, client *sender, const coproto_packet *packet, const char *line,
                            size_t length, unsigned traits) {
    self->now++;
    forget_excess_lines(self, sender);
    sent_line *sent = line_add(self, sender, packet->type, line, length);
    sent->members = packet->members;
    if (packet->npc_count > 0) {
        sent->npcs = (coproto_record *)memory_copy(packet->npcs, packet->npc_count * sizeof *packet->npcs);
        sent->npc_count = packet->npc_count;
    }
    if ((packet->traits & COPROTO_TRAIT_UNKNOWN_MEMBER) != 0) {
        sent->unknown_member = content_unknown_member(packet);
    }
    sent->is_mistyped = packet->mistyped.rule != COPROTO_RULE_NONE;
    sent->type_hash = content_type_hash(packet);
    sent->traits = traits | traits_of(line, length, packet);
    if ((sent->traits & TRAIT_LONG) != 0) {
        sender->last_long_line = sent->sent;
    }
    rate_note_sent(self, sender, sent);
    if (length > LONG_LINE && forwarded_size_bound(line, length, sent->npc_count) > COPROTO_MAX_LINE) {
        if (sent->members.fate < COPROTO_MAY_ACCEPT) {
            sent->members.fate = COPROTO_MAY_ACCEPT;
            sent->members.fate_rule = COPROTO_RULE_NONE;
        }
        allow_loss_of_trees(sent);
        note_exercised(self, COPROTO_FRM_14);
    }
    note_exercised(self, sent->members.fate_rule);

    return sent;
}

static void take_effect(judge *self, client *sender, sent_line *line, const coproto_packet *packet) {
    FOR_EACH_PART_WITH(sent, part, self) {
        part->hooks->sent(part, sender, line, packet);
    }
    sent_effects_note(self, sender, line, packet);
    self->now++;
}

static void note_ambiguity(judge *self, client *sender, sent_line *sent, const coproto_packet *packet) {
    if (is_ambiguous(packet)) {
        note_unknown(self, sender, sent,
                     repeats_name(packet->json, "type") ? COPROTO_NO_PACKET : packet->type,
                     NOT_JUDGED_AMBIGUOUS_LINE);
    }
}

static sent_line *add_line(judge *self, client *sender, const coproto_packet *packet, const char *line,
                           size_t length, unsigned traits) {
    sent_line *sent = keep_line(self, sender, packet, line, length, traits);
    note_ambiguity(self, sender, sent, packet);
    take_effect(self, sender, sent, packet);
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
    coproto_packet packet = {.type = COPROTO_NO_PACKET, .members.fate = COPROTO_MAY_ACCEPT};
    sent_line *sent = keep_line(self, sender, &packet, STAND_IN, sizeof STAND_IN - 1, 0);
    sent->done = sent->flushed = later(sent->flushed, until + self->settings.deadline);
    note_unknown(self, sender, sent, COPROTO_NO_PACKET, NOT_JUDGED_GAP);
    take_effect(self, sender, sent, &packet);
}

/* A lenient parser stops at the end of the object, so that is what the line would be forwarded as. Returns
 * `packet` or `leading`. Either way, free `leading` afterwards. */
static const coproto_packet *read_leniently(const coproto_packet *packet, const char *line,
                                            coproto_packet *leading) {
    size_t position = packet->issue_count > 0 ? packet->issues[0].position : 0;
    leading->json = NULL;
    leading->npcs = NULL;
    if (packet->type != COPROTO_NO_PACKET || packet->members.fate_rule != COPROTO_FRM_5 || position < 2) {
        return packet;
    }
    memory_require(coproto_validate(line, position - 1, COPROTO_FROM_CLIENT, leading));
    leading->members.fate = COPROTO_MUST_REJECT;
    leading->members.fate_rule = COPROTO_FRM_5;
    return coproto_is_forwarded(leading->type) ? leading : packet;
}

static void add_whole_line(judge *self, client *sender, const coproto_packet *packet, const char *line,
                           size_t length, unsigned traits) {
    coproto_packet leading;
    conduct_check(self, sender,
                  add_line(self, sender, read_leniently(packet, line, &leading), line, length, traits));
    coproto_packet_free(&leading);
}

void sent_message(judge *self, client *sender, const event *message) {
    coproto_packet whole;
    coproto_packet leading;
    sender->last_byte = self->now;
    memory_require(coproto_validate_message(message->bytes, message->length, COPROTO_FROM_CLIENT, &whole));
    uint32_t number = coproto_validate_header(message->message.header, message->message.header_length,
                                              COPROTO_FROM_CLIENT, &whole);
    note_packet(self, sender, true, whole.type);
    const coproto_packet *packet = read_leniently(&whole, message->bytes, &leading);
    sent_line *sent = keep_line(self, sender, packet, message->bytes, message->length, 0);
    client_message_note(self, sender, sent, message, packet == &whole ? number : 0);
    note_ambiguity(self, sender, sent, packet);
    take_effect(self, sender, sent, packet);
    conduct_check(self, sender, sent);
    coproto_packet_free(&leading);
    coproto_packet_free(&whole);
}

static void allow_close_for_size(judge *self, client *sender, coproto_time until) {
    excuse_grant(self, sender, (excuse){.kind = EXCUSE_OVERSIZED_LINE, .during = {self->now, until}});
}

void sent_bytes(judge *self, client *sender, const char *bytes, size_t length) {
    sender->last_byte = self->now;
    /* A relay may give up on an oversized line at any point of it. */
    if (sender->outbound.skipping || sender->outbound.held_length >= COPROTO_MAX_LINE) {
        excuse_end(self, sender, EXCUSE_OVERSIZED_LINE, NULL, NEVER, self->now);
        allow_close_for_size(self, sender, self->now + self->settings.deadline + late_allowance(self));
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
        const coproto_packet *packet = line_cache_decode_sent(self->cache, line, line_length);
        if (!sender->outbound_lost || packet->type != COPROTO_NO_PACKET) {
            note_packet(self, sender, true, packet->type);
            add_whole_line(self, sender, packet, line, line_length, cut ? TRAIT_CUT : 0);
        }
        sender->outbound_lost = false;
    }
    /* O-2: a line may be refused on reaching 65,536 bytes, with or without its LF. */
    if (sender->outbound.held_length >= COPROTO_MAX_LINE) {
        allow_close_for_size(self, sender, NEVER);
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
