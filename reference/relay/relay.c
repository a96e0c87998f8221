/* The life of a session: from bytes or messages to packets, activation, and the timeouts. */
#include "state.h"

#include <stdlib.h>

static bool add_parts(coproto_relay *relay) {
    static const coproto_part_hooks *const HOOKS[] = {
#define EXTENSION(name) &coproto_##name##_relay,
#include "../../extensions/list.def"
#undef EXTENSION
    };
    bool had_memory = true;
    COPROTO_FOR_EACH_EXTENSION(number, coproto_extensions_in_use()) {
        void *state = calloc(1, HOOKS[number]->state_size + 1);
        relay->parts[relay->part_count++] = (coproto_part){HOOKS[number], relay, state};
        had_memory &= state != NULL;
    }
    return had_memory;
}

coproto_relay *coproto_relay_new(const coproto_relay_config *config) {
    coproto_relay *relay = calloc(1, sizeof *relay);
    if (relay == NULL) {
        return NULL;
    }
    relay->config = *config;
    if (config->limits.max_players == 0) {
        relay->config.limits.max_players = COPROTO_DEFAULT_MAX_PLAYERS;
    }
    if (!add_parts(relay)) {
        coproto_relay_free(relay);
        return NULL;
    }
    return relay;
}

coproto_relay *coproto_relay_new_for_messages(const coproto_relay_config *config,
                                              coproto_message_sender *send) {
    coproto_relay *relay = coproto_relay_new(config);
    if (relay != NULL) {
        relay->send_message = send;
    }
    return relay;
}

void coproto_relay_free(coproto_relay *relay) {
    if (relay != NULL) {
        coproto_roster_free(relay);
        for (size_t i = 0; i < relay->part_count; i++) {
            free(relay->parts[i].state);
        }
        free(relay);
    }
}

uint32_t coproto_relay_open(coproto_relay *relay, coproto_address from, void *connection, coproto_time now) {
    relay->now = now;
    if (!coproto_attempt_count(&relay->attempts, &relay->config.limits, from, now)) {
        coproto_relay_dismiss(relay, connection, COPROTO_END_TOO_MANY_ATTEMPTS);
        return 0;
    }
    coproto_session *session = coproto_roster_add(relay, connection);
    if (session == NULL) {
        coproto_relay_dismiss(relay, connection, COPROTO_END_BUSY);
        return 0;
    }
    coproto_relay_greet(relay, session, COPROTO_WELCOME);
    return session->id;
}

static void end_session(coproto_relay *relay, coproto_session *session, coproto_ending why) {
    coproto_relay_dismiss(relay, session->connection, why);
    coproto_roster_remove(relay, session);
}

static void restart_idle_time(const coproto_relay *relay, coproto_session *session) {
    session->deadline = relay->now + relay->config.limits.idle_timeout;
}

/* `number` is that of its header, or 0. */
static void forward(coproto_relay *relay, coproto_session *sender, coproto_packet *packet, uint32_t number) {
    if (!coproto_relay_forward(relay, sender, packet)) {
        return;
    }
    restart_idle_time(relay, sender);
    if (number != 0) {
        sender->last_accepted[packet->type] = number;
    }
}

static coproto_ending take_from_pending(coproto_relay *relay, coproto_session *session,
                                        coproto_packet *packet, uint32_t number) {
    bool legacy = coproto_is_forwarded(packet->type) && relay->config.limits.legacy_activation;
    if (!legacy && packet->type != COPROTO_HELLO) {
        return COPROTO_GOES_ON;
    }
    if (!coproto_roster_activate(relay, session)) {
        return COPROTO_END_FULL;
    }
    restart_idle_time(relay, session);
    if (!legacy) {
        coproto_relay_greet(relay, session, COPROTO_SESSION_READY);
    } else if (session == relay->host) {
        coproto_relay_announce_host(relay); /* it gets no sessionReady to learn that from */
    }
    FOR_EACH_PART_WITH(activated, part, relay) {
        part->hooks->activated(part, session);
    }
    if (legacy) {
        forward(relay, session, packet, number);
    }
    return COPROTO_GOES_ON;
}

static coproto_ending take_packet(coproto_relay *relay, coproto_session *session, coproto_packet *packet,
                                  uint32_t number) {
    if (!packet->usable ||
        (number != 0 && !coproto_number_is_newer(number, session->last_accepted[packet->type]))) {
        return COPROTO_GOES_ON;
    }
    if (!session->active) {
        return take_from_pending(relay, session, packet, number);
    }
    forward(relay, session, packet, number);
    return COPROTO_GOES_ON;
}

/* Returns false when memory runs out. */
static bool decode(const coproto_relay *relay, const char *bytes, size_t length, coproto_packet *packet,
                   uint32_t *number) {
    if (relay->send_message == NULL) {
        return coproto_validate(bytes, length, COPROTO_FROM_CLIENT, packet);
    }
    size_t header = coproto_header_length(bytes, length);
    bool had_memory = coproto_validate_message(bytes + header, length - header, COPROTO_FROM_CLIENT, packet);
    *number = coproto_validate_header(bytes, header, COPROTO_FROM_CLIENT, packet);
    return had_memory;
}

/* A line or a message. */
static coproto_ending take_whole(coproto_relay *relay, coproto_session *session, const char *bytes,
                                 size_t length) {
    coproto_time age = relay->now - session->opened;
    coproto_rate rate = coproto_rate_count(&session->meter, relay->config.limits.packet_rate, age);
    if (rate != COPROTO_RATE_KEPT) {
        return rate == COPROTO_RATE_FLOODED ? COPROTO_END_FLOOD : COPROTO_GOES_ON;
    }
    coproto_packet packet;
    uint32_t number = 0;
    relay->lacked_memory = !decode(relay, bytes, length, &packet, &number);
    coproto_ending ending =
        relay->lacked_memory ? COPROTO_END_BUSY : take_packet(relay, session, &packet, number);
    coproto_packet_free(&packet);
    return relay->lacked_memory ? COPROTO_END_BUSY : ending;
}

static coproto_ending take_message(coproto_relay *relay, coproto_session *session, const char *bytes,
                                   size_t length) {
    bool is_oversized = length - coproto_header_length(bytes, length) > COPROTO_MAX_LINE;
    return is_oversized ? COPROTO_END_OVERSIZED : take_whole(relay, session, bytes, length);
}

static coproto_ending take_bytes(coproto_relay *relay, coproto_session *session, const char *bytes,
                                 size_t length) {
    coproto_ending ending = COPROTO_GOES_ON;
    while (ending == COPROTO_GOES_ON) {
        const char *line;
        size_t line_length;
        switch (coproto_framer_next(&session->framer, &bytes, &length, &line, &line_length)) {
        case COPROTO_FRAME_MORE:
            return COPROTO_GOES_ON;
        case COPROTO_FRAME_OVERSIZED:
            return COPROTO_END_OVERSIZED;
        case COPROTO_FRAME_NO_MEMORY:
            return COPROTO_END_BUSY;
        case COPROTO_FRAME_LINE:
            ending = take_whole(relay, session, line, line_length);
        }
    }
    return ending;
}

void coproto_relay_receive(coproto_relay *relay, uint32_t id, const char *bytes, size_t length,
                           coproto_time now) {
    relay->now = now;
    coproto_session *session = coproto_roster_find(relay, id);
    if (session == NULL) {
        return;
    }
    coproto_ending ending = relay->send_message != NULL ? take_message(relay, session, bytes, length)
                                                        : take_bytes(relay, session, bytes, length);
    if (ending != COPROTO_GOES_ON) {
        end_session(relay, session, ending);
    }
}

void coproto_relay_leave(coproto_relay *relay, uint32_t id, coproto_time now) {
    relay->now = now;
    coproto_session *session = coproto_roster_find(relay, id);
    if (session != NULL) {
        coproto_roster_remove(relay, session);
    }
}

coproto_time coproto_relay_deadline(const coproto_relay *relay) {
    coproto_time earliest = COPROTO_NEVER;
    for (const coproto_session *session = relay->sessions; session != NULL; session = session->next) {
        if (session->deadline < earliest) {
            earliest = session->deadline;
        }
    }
    return earliest;
}

void coproto_relay_expire(coproto_relay *relay, coproto_time now) {
    relay->now = now;
    for (coproto_session *session = relay->sessions, *next; session != NULL; session = next) {
        next = session->next;
        if (session->deadline <= now) {
            end_session(relay, session,
                        session->active ? COPROTO_END_IDLE_TIMEOUT : COPROTO_END_HANDSHAKE_TIMEOUT);
        }
    }
}
