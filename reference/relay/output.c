/* The lines and messages that the relay sends. */
#include "state.h"

static const struct {
    const char *code, *reason;
} ENDINGS[] = {
    [COPROTO_END_TOO_MANY_ATTEMPTS] = {"connection_rate", "Too many connections from this address."},
    [COPROTO_END_BUSY] = {"server_busy", "The relay is short of resources."},
    [COPROTO_END_FULL] = {"server_full", "Every player slot is taken."},
    [COPROTO_END_HANDSHAKE_TIMEOUT] = {"handshake_timeout", "No hello came in time."},
    [COPROTO_END_IDLE_TIMEOUT] = {"idle_timeout", "The client was silent for too long."},
    [COPROTO_END_FLOOD] = {"packet_rate", "The client kept exceeding the packet rate."},
    [COPROTO_END_OVERSIZED] = {"line_too_long", "A line was longer than 64 KiB."},
};

enum { PROTOCOL_VERSION = 2 };

void coproto_relay_compose(coproto_relay *relay, coproto_packet *packet) {
    double elapsed = (double)relay->now / (double)COPROTO_SECOND;
    coproto_record_set(&packet->members, COPROTO_SERVER_TIME, relay->config.epoch + elapsed);
    FOR_EACH_PART_WITH(composing, part, relay) {
        part->hooks->composing(packet);
    }
    relay->composed_type = packet->type;
    relay->composed_length = coproto_encode(packet, relay->composed + COPROTO_HEADER_SIZE, COPROTO_MAX_LINE);
}

static void send_reliably(coproto_relay *relay, void *connection) {
    char *json = relay->composed + COPROTO_HEADER_SIZE;
    if (relay->send_message != NULL) {
        relay->send_message(connection, json, relay->composed_length, COPROTO_RELIABLE);
    } else {
        json[relay->composed_length] = '\n';
        relay->config.send(connection, json, relay->composed_length + 1);
    }
}

static void send_sequenced(coproto_relay *relay, coproto_session *recipient) {
    uint32_t *number = &recipient->last_sent[relay->composed_type];
    *number = coproto_number_after(*number);
    coproto_header_write((coproto_header){relay->composed_type, *number}, relay->composed);
    relay->send_message(recipient->connection, relay->composed, COPROTO_HEADER_SIZE + relay->composed_length,
                        COPROTO_UNRELIABLE_SEQUENCED);
}

void coproto_relay_send(coproto_relay *relay, coproto_session *recipient) {
    if (relay->composed_length == 0) {
        return;
    }
    if (relay->send_message != NULL &&
        coproto_type_delivery(relay->composed_type) == COPROTO_UNRELIABLE_SEQUENCED) {
        send_sequenced(relay, recipient);
    } else {
        send_reliably(relay, recipient->connection);
    }
}

void coproto_relay_broadcast(coproto_relay *relay, const coproto_session *except) {
    for (coproto_session *peer = relay->sessions; peer != NULL; peer = peer->next) {
        if (peer->active && peer != except) {
            coproto_relay_send(relay, peer);
        }
    }
}

void coproto_relay_greet(coproto_relay *relay, coproto_session *session, coproto_type type) {
    coproto_packet packet = {.type = type};
    coproto_record_set(&packet.members, COPROTO_PLAYER_ID, session->id);
    coproto_record_set(&packet.members, COPROTO_PROTOCOL_VERSION, PROTOCOL_VERSION);
    if (relay->host != NULL) {
        coproto_record_set(&packet.members, COPROTO_HOST_PLAYER_ID, relay->host->id);
    }
    coproto_relay_compose(relay, &packet);
    coproto_relay_send(relay, session);
}

static void announce(coproto_relay *relay, coproto_type type, coproto_member member, uint32_t id) {
    coproto_packet packet = {.type = type};
    coproto_record_set(&packet.members, member, id);
    coproto_relay_compose(relay, &packet);
    coproto_relay_broadcast(relay, NULL);
}

void coproto_relay_announce_host(coproto_relay *relay) {
    announce(relay, COPROTO_WORLD_STATE_HOST, COPROTO_HOST_PLAYER_ID, relay->host->id);
}

void coproto_relay_announce_leave(coproto_relay *relay, uint32_t id) {
    announce(relay, COPROTO_DISCONNECT, COPROTO_PLAYER_ID, id);
}

void coproto_relay_dismiss(coproto_relay *relay, void *connection, coproto_ending why) {
    coproto_packet packet = {.type = COPROTO_SESSION_ENDED};
    coproto_record_set_text(&packet.members, COPROTO_CODE, ENDINGS[why].code);
    coproto_record_set_text(&packet.members, COPROTO_REASON, ENDINGS[why].reason);
    coproto_relay_compose(relay, &packet);
    send_reliably(relay, connection);
    relay->config.close(connection);
}
