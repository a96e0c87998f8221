#include "pcap/speaker.h"

#include <coproto/descriptor.h>

enum { ENOUGH_LINES = 8, ENOUGH_BYTES = 64 << 10, LONGEST_LINE = 2048 };

static uint32_t id_in(const coproto_packet *packet, coproto_member member) {
    double value = packet->members.value[member];
    return value >= 1 && value <= UINT32_MAX ? (uint32_t)value : 0;
}

static relay_sign sign_of(const coproto_packet *packet) {
    bool names_player = id_in(packet, COPROTO_PLAYER_ID) != 0;
    bool names_host = id_in(packet, COPROTO_HOST_PLAYER_ID) != 0;
    if (packet->type == COPROTO_WELCOME || packet->type == COPROTO_SESSION_READY) {
        return names_player || names_host ? GREETS : NO_RELAY;
    }
    if (coproto_is_forwarded(packet->type) && names_player) {
        return coproto_record_has(&packet->members, COPROTO_SERVER_TIME) ? SPEAKS_AS_RELAY : NAMES_A_PLAYER;
    }
    bool is_notice = packet->type == COPROTO_DISCONNECT ? names_player : names_host;
    return is_notice ? SPEAKS_AS_RELAY : NO_RELAY;
}

static bool is_clients(const text *line) {
    coproto_packet packet;
    memory_require(coproto_validate(line->bytes, line->length, COPROTO_FROM_CLIENT, &packet));
    bool fits = packet.type == COPROTO_HELLO ? coproto_record_has(&packet.members, COPROTO_PROTOCOL_VERSION)
                                             : coproto_is_forwarded(packet.type) && packet.usable;
    coproto_packet_free(&packet);
    return fits;
}

static void take_line(speaker *self) {
    coproto_packet packet;
    memory_require(coproto_validate(self->line.bytes, self->line.length, COPROTO_FROM_RELAY, &packet));
    relay_sign sign = sign_of(&packet);
    self->packets += packet.type != COPROTO_NO_PACKET;
    self->other_lines += packet.type == COPROTO_NO_PACKET && self->is_in_step;
    self->sign = sign > self->sign ? sign : self->sign;
    self->speaks_as_client |= sign == NO_RELAY && is_clients(&self->line);
    if (sign == GREETS) {
        self->has_welcomed |= packet.type == COPROTO_WELCOME;
        self->given_id = self->given_id != 0 ? self->given_id : id_in(&packet, COPROTO_PLAYER_ID);
        self->named_host = self->named_host != 0 ? self->named_host : id_in(&packet, COPROTO_HOST_PLAYER_ID);
    }
    coproto_packet_free(&packet);
}

static bool has_enough(const speaker *self) {
    return self->packets + self->other_lines >= ENOUGH_LINES || self->bytes > ENOUGH_BYTES;
}

static void restart(speaker *self, bool is_in_step) {
    text_free(&self->line);
    self->is_in_step = is_in_step;
}

/* Segments that are out of order cost a line or two, which the next ones make up for. */
void speaker_take(speaker *self, const segment *piece) {
    bool opens = segment_has(piece, SEGMENT_SYN) && !self->has_begun;
    if (has_enough(self) || (piece->length == 0 && !opens) ||
        (self->has_begun && segment_reach(piece) == self->next)) {
        return;
    }
    if (!self->has_begun || piece->sequence != self->next) {
        restart(self, opens);
    }
    self->has_begun = true;
    self->next = segment_reach(piece);
    self->bytes += piece->length;
    for (const char *at = piece->bytes, *end = at + piece->captured; at < end && !has_enough(self);) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((line_end != NULL ? line_end : end) - at);
        bool fits = self->line.length + length <= LONGEST_LINE;
        if (fits) {
            text_add(&self->line, at, length);
        }
        if (fits && line_end != NULL) {
            take_line(self);
        }
        if (!fits || line_end != NULL) {
            restart(self, line_end != NULL);
        }
        at += length + (line_end != NULL);
    }
    if (piece->captured < piece->length) {
        restart(self, false);
    }
}
