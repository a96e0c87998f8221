/* Sends over messages. A script's lines become messages, so that every scenario plays on either transport.
 *
 * They go reliably, transforms and snapshots too, as long ones always do. What a relay was sent is then
 * known, and with it what the relay owes. Only a step that asks for it, and free play, send unreliably. */
#include "driver/play.h"

#include <string.h>

/* By the library's defaults, a relay sends 256 KB a second to a client, and holds 512 KB for it. Any client
 * may be owed a copy of everything, so all clients together stay below that. */
#define RELAY_SEND_RATE (224.0 * 1024)
#define LONGEST_QUEUE (250 * COPROTO_MILLISECOND)

enum { ADDED_TO_A_COPY = 100 };

static bool await_room(play *self, size_t length) {
    if (self->relay_sends_until - LONGEST_QUEUE > link_now(self->link) &&
        !play_wait_until(self, self->relay_sends_until - LONGEST_QUEUE)) {
        return false;
    }
    size_t copy = length * 3 / 2 < COPROTO_MAX_LINE ? length * 3 / 2 : COPROTO_MAX_LINE;
    coproto_time now = link_now(self->link);
    self->relay_sends_until =
        (self->relay_sends_until > now ? self->relay_sends_until : now) +
        (coproto_time)((double)(copy + ADDED_TO_A_COPY) / RELAY_SEND_RATE * COPROTO_SECOND);
    return true;
}

static coproto_type type_of(const char *json, size_t length) {
    coproto_packet packet;
    memory_require(coproto_validate_message(json, length, COPROTO_FROM_CLIENT, &packet));
    coproto_type type = packet.type;
    coproto_packet_free(&packet);
    return type;
}

bool play_send_message(play *self, script_client *who, span json, message_terms terms) {
    size_t own_header = coproto_header_length(json.start, json.length);
    coproto_type type = type_of(json.start + own_header, json.length - own_header);
    bool is_sequenced = coproto_type_delivery(type) == COPROTO_UNRELIABLE_SEQUENCED;
    text message = {0};
    text_add(&message, "", 0);
    if (is_sequenced && terms.is_numbered) {
        uint32_t *last = &who->numbers[type];
        uint32_t number = terms.number != 0 ? terms.number : coproto_number_after(*last);
        *last = coproto_number_is_newer(number, *last) ? number : *last;
        char header[COPROTO_HEADER_SIZE];
        coproto_header_write((coproto_header){type, number}, header);
        text_add(&message, header, sizeof header);
    }
    text_add(&message, json.start, json.length);
    if (is_sequenced && json.length > self->longest_sequenced) {
        self->longest_sequenced = json.length;
    }
    bool is_unreliable =
        terms.delivery == SEND_UNRELIABLY || (terms.delivery == SEND_BY_TYPE && is_sequenced);
    self->has_sent_unreliably |= is_unreliable;
    bool goes_on = self->current->kind == STEP_FREE_PLAY || await_room(self, json.length);
    if (goes_on) {
        link_send_message(self->link, who->connection, message.bytes, message.length,
                          is_unreliable ? COPROTO_UNRELIABLE_SEQUENCED : COPROTO_RELIABLE);
    }
    text_free(&message);
    return goes_on;
}

/* A stream's relay ignores such a line (FRM-11), but no message may be empty. */
static bool is_empty_line(const text *line) {
    return line->length == 0 || (line->length == 1 && line->bytes[0] == '\r');
}

bool play_write(play *self, script_client *who, const char *bytes, size_t length) {
    if (!play_has_messages(self)) {
        link_send(self->link, who->connection, bytes, length);
        return true;
    }
    message_terms terms = {.is_numbered = true,
                           .delivery = self->current->kind == STEP_FREE_PLAY ? SEND_BY_TYPE : SEND_RELIABLY};
    text *line = &who->unsent;
    bool goes_on = true;
    for (const char *feed; goes_on && length > 0 && (feed = memchr(bytes, '\n', length)) != NULL;
         bytes = feed + 1) {
        text_add(line, bytes, (size_t)(feed - bytes));
        length -= (size_t)(feed - bytes) + 1;
        goes_on = is_empty_line(line) || who->has_sent_head ||
                  play_send_message(self, who, (span){line->bytes, line->length}, terms);
        text_clear(line);
        who->has_sent_head = false;
    }
    text_add(line, bytes, who->has_sent_head ? 0 : length);
    /* A stream's relay sees that a line is oversized before it ends, if it ever does. */
    if (goes_on && line->length > COPROTO_MAX_LINE) {
        goes_on = play_send_message(self, who, (span){line->bytes, line->length}, terms);
        text_clear(line);
        who->has_sent_head = true;
    }
    return goes_on;
}
