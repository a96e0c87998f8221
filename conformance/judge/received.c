#include "judge/received.h"

#include "judge/attempts.h"
#include "judge/backlog.h"
#include "judge/content.h"
#include "judge/control.h"
#include "judge/findings.h"
#include "judge/forwarded.h"
#include "judge/host_conduct.h"
#include "judge/line_cache.h"
#include "judge/parts.h"
#include "judge/relay_messages.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Unix seconds from 2001 to 2286; milliseconds and uptimes fall outside. */
#define EARLIEST_UNIX_TIME 1e9
#define LATEST_UNIX_TIME 1e10

static void report_issues(judge *self, client *recipient, const coproto_packet *packet,
                          const sent_line *source) {
    /* The flaws of a packet that should never have been forwarded are one finding with that. */
    if (source != NULL && source->members.fate == COPROTO_MUST_REJECT) {
        return;
    }
    for (size_t i = 0; i < packet->issue_count; i++) {
        const coproto_issue *issue = &packet->issues[i];
        if (coproto_rule_level(issue->rule) == COPROTO_OPEN) {
            break;
        }
        bool is_no_object =
            has_messages(self) && issue->rule == COPROTO_FRM_7 && !cJSON_IsObject(packet->json);
        text fault = {0};
        text_printf(&fault, "got a faulty %s: %s%s%s", has_messages(self) ? "message" : "line", issue->path,
                    issue->path[0] != '\0' ? ": " : "", issue->message);
        if (issue->position > 0) {
            text_printf(&fault, " (byte %zu)", issue->position);
        }
        report(self,
               BREACH(SYMPTOM_MALFORMED, fault.bytes, rule_if(is_no_object, COPROTO_MSG_1), issue->rule,
                      rule_if(packet->type == COPROTO_WELCOME, COPROTO_SES_1)),
               &(occasion){.at = recipient, .cause = source, .expected = "a well-formed packet"});
        text_free(&fault);
    }
}

/* A client's time that is about right could be the relay's own by chance. */
static bool is_clients_time(const judge *self, double supplied, double received) {
    if (supplied == 0 || fabs(supplied - received) > 1) {
        return false;
    }
    double its_epoch = supplied - (double)self->now / COPROTO_SECOND;
    double tolerance = 1 + (double)self->settings.deadline / COPROTO_SECOND;
    const coproto_field *time =
        coproto_field_find(coproto_describe(COPROTO_WELCOME), coproto_member_name(COPROTO_SERVER_TIME));
    return coproto_same_value(time, supplied, received) &&
           fabs(its_epoch - self->settings.epoch) > tolerance &&
           fabs(its_epoch - self->relay_epoch) > tolerance;
}

static void check_times(judge *self, client *recipient, const coproto_packet *packet,
                        const sent_line *source) {
    const coproto_record *members = &packet->members;
    const occasion seen = {
        .at = recipient, .cause = source, .expected = "the relay's own serverTime, in Unix seconds"};
    double server_time = members->value[COPROTO_SERVER_TIME];
    bool has_time = coproto_record_has(members, COPROTO_SERVER_TIME);
    if (has_time && self->relay_epoch == 0 && self->verdict.clock_jumps > 0) {
        self->relay_epoch = server_time - (double)self->now / COPROTO_SECOND;
    }
    bool supplied = false;
    if (has_time && source != NULL) {
        supplied = is_clients_time(self, source->members.value[COPROTO_SERVER_TIME], server_time) ||
                   is_clients_time(self, source->members.value[COPROTO_CLIENT_TIME], server_time);
    }
    if (has_time && (supplied || is_clients_time(self, self->supplied_time, server_time))) {
        report(self, BREACH(SYMPTOM_MALFORMED, "got a serverTime that a client had supplied", COPROTO_WLD_6),
               &seen);
        return;
    }
    if (has_time && packet->type == COPROTO_WELCOME) {
        self->relay_epoch = server_time - (double)self->now / COPROTO_SECOND;
    }
    /* A declared type's rule says all that a relay adds to it. */
    if (source == NULL || source->type != packet->type || coproto_is_declared(packet->type)) {
        return;
    }
    note_exercised(self, COPROTO_WLD_8);
    if (server_time < EARLIEST_UNIX_TIME || server_time > LATEST_UNIX_TIME) {
        report(self,
               BREACH(SYMPTOM_MALFORMED, "got a forwarded packet with no serverTime in Unix seconds",
                      COPROTO_WLD_8),
               &seen);
    }
}

/* Lines that are otherwise identical can differ in such members, so any since the source may be meant. */
static void check_minor_members(judge *self, client *recipient, const coproto_packet *packet,
                                const sent_line *source) {
    const coproto_field *changed =
        source != NULL && source->type == packet->type && source->members.fate == COPROTO_MUST_ACCEPT
            ? content_minor_change(source, packet)
            : NULL;
    if (changed == NULL) {
        return;
    }
    FOR_EACH_CLIENT(self, sender) {
        const stream *lines = &sender->streams[packet->type];
        for (size_t i = lines->kept.count; i-- > 0 && lines->kept.items[i]->sent > source->sent;) {
            if (content_is_copy(lines->kept.items[i], packet) &&
                content_minor_change(lines->kept.items[i], packet) == NULL) {
                return;
            }
        }
    }
    char *expected = string_printf("%s unchanged", coproto_field_name(changed));
    report(self,
           BREACH(SYMPTOM_CHANGED, "got a packet that has lost a member that it should keep",
                  coproto_change_rule(coproto_describe(packet->type), changed)),
           &(occasion){.at = recipient, .cause = source, .expected = expected});
    free(expected);
}

static void check_greeting(judge *self, client *recipient, const coproto_packet *packet) {
    if (recipient->greeted || packet->type == COPROTO_WELCOME || packet->type == COPROTO_SESSION_ENDED ||
        may_have_overtaken(self, recipient)) {
        return;
    }
    /* A refusal may come with a notice of any kind. */
    if (packet->type != COPROTO_NO_PACKET && !attempt_may_be_refused(self, recipient)) {
        report(self, BREACH(SYMPTOM_WRONG_SESSION, "got another packet before welcome", COPROTO_SES_1),
               &(occasion){.at = recipient, .expected = "welcome, as the first packet"});
    }
}

/* What a garbled line held is unknown, so nothing that was on its way then counts as missing. */
static void note_garbled(judge *self, client *recipient) {
    recipient->greeted = true;
    host_conduct_missed_bytes(recipient);
    excuse_grant(self, recipient,
                 (excuse){.kind = EXCUSE_UNREAD_BYTES,
                          .during = {self->now - self->settings.deadline, self->now},
                          .reason = NOT_JUDGED_GARBLED});
}

static void note_signs(judge *self, const coproto_packet *packet) {
    if (packet->type != COPROTO_UNKNOWN_TYPE && (packet->traits & COPROTO_TRAIT_UNKNOWN_MEMBER) == 0) {
        return;
    }
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(packet->json, "type"));
    const coproto_extension *each = NULL;
    for (size_t number = 0; type != NULL && (each = coproto_extension_at(number)) != NULL; number++) {
        bool shows = strcmp(type, each->sign_type) == 0 &&
                     (each->sign_member != NULL
                          ? cJSON_GetObjectItemCaseSensitive(packet->json, each->sign_member) != NULL
                          : packet->type == COPROTO_UNKNOWN_TYPE);
        self->verdict.signs_of |= (coproto_extension_set)shows << number & ~coproto_extensions_in_use();
    }
}

static bool is_taken_by_part(judge *self, client *recipient, const coproto_packet *packet) {
    bool is_taken = false;
    FOR_EACH_PART_WITH(received, part, self) {
        is_taken |= part->hooks->received(part, recipient, packet);
    }
    return is_taken;
}

/* Returns the line that the packet is a copy of, or NULL. */
static const sent_line *judge_line(judge *self, client *recipient, const coproto_packet *packet) {
    const sent_line *source = NULL;
    note_exercised(self, COPROTO_FRM_7);
    check_greeting(self, recipient, packet);
    bool ambiguous = (packet->traits & COPROTO_TRAIT_REPEATED_NAME) != 0;
    if (packet->type == COPROTO_NO_PACKET || ambiguous) {
        note_garbled(self, recipient);
    } else if (!is_taken_by_part(self, recipient, packet)) {
        note_signs(self, packet);
        if (coproto_is_forwarded(packet->type)) {
            source = forwarded_received(self, recipient, packet);
        } else {
            control_received(self, recipient, packet);
        }
    }
    if (packet->type == COPROTO_WORLD_STATE && packet->members.fate != COPROTO_MUST_REJECT) {
        host_conduct_heard_world(self, recipient, &packet->members);
    }
    report_issues(self, recipient, packet, source);
    check_times(self, recipient, packet, source);
    check_minor_members(self, recipient, packet, source);
    return source;
}

void received_message(judge *self, client *recipient, const event *message) {
    coproto_packet packet;
    self->now++;
    self->line = message->bytes;
    self->line_length = message->length;
    self->line_envelope = message->message;
    /* The limit is on the JSON, and a final LF is no part of that. */
    size_t length = message->length - (message->length > 0 && message->bytes[message->length - 1] == '\n');
    memory_require(coproto_validate_message(message->bytes, length, COPROTO_FROM_RELAY, &packet));
    uint32_t number = coproto_validate_header(message->message.header, message->message.header_length,
                                              COPROTO_FROM_RELAY, &packet);
    note_packet(self, recipient, false, packet.type);
    if (number != 0 && packet.type != COPROTO_NO_PACKET) {
        relay_message_check_number(self, recipient, packet.type, number);
    }
    relay_message_check_class(self, recipient, &packet, judge_line(self, recipient, &packet));
    coproto_packet_free(&packet);
    self->line = NULL;
    self->line_length = 0;
    self->line_envelope = (envelope){0};
    self->line_overtaken_at = 0;
    backlog_note_read(self, recipient, false);
}

void received_bytes(judge *self, client *recipient, const char *bytes, size_t length) {
    bool ends_in_mid_line = length > 0 && bytes[length - 1] != '\n';
    for (;;) {
        coproto_frame frame =
            coproto_framer_next(&recipient->inbound, &bytes, &length, &self->line, &self->line_length);
        memory_require(frame != COPROTO_FRAME_NO_MEMORY);
        if (frame == COPROTO_FRAME_MORE) {
            break;
        }
        self->now++;
        if (frame == COPROTO_FRAME_OVERSIZED) {
            note_garbled(self, recipient);
            report(self, BREACH(SYMPTOM_MALFORMED, "got an oversized line", COPROTO_FRM_14, COPROTO_FRM_7),
                   &(occasion){.at = recipient,
                               .expected = "an LF within 65,537 bytes",
                               .actual = "more bytes than that with no LF"});
            continue;
        }
        const coproto_packet *packet = line_cache_decode(self->cache, self->line, self->line_length);
        if (!recipient->inbound_lost || packet->type != COPROTO_NO_PACKET) {
            note_packet(self, recipient, false, packet->type);
            judge_line(self, recipient, packet);
        }
        recipient->inbound_lost = false;
    }
    self->line = NULL;
    self->line_length = 0;
    backlog_note_read(self, recipient, ends_in_mid_line);
}
