/* Who is connected, who is active, and who is host. */
#include "state.h"

#include <stdlib.h>

static uint32_t count_sessions(const coproto_relay *relay, bool active) {
    uint32_t count = 0;
    for (const coproto_session *session = relay->sessions; session != NULL; session = session->next) {
        count += session->active == active;
    }
    return count;
}

/* The pointer that leads to the session with this id, or to where it would stand. */
static coproto_session **place_of(coproto_relay *relay, uint32_t id) {
    coproto_session **place = &relay->sessions;
    while (*place != NULL && (*place)->id < id) {
        place = &(*place)->next;
    }
    return place;
}

static coproto_session *lowest_active(const coproto_relay *relay) {
    coproto_session *session = relay->sessions;
    while (session != NULL && !session->active) {
        session = session->next;
    }
    return session;
}

static bool add_parts(const coproto_relay *relay, coproto_session *session) {
    bool had_memory = true;
    for (size_t i = 0; i < relay->part_count; i++) {
        session->of_extension[i] = calloc(1, relay->parts[i].hooks->session_size + 1);
        had_memory &= session->of_extension[i] != NULL;
    }
    return had_memory;
}

static void free_session(const coproto_relay *relay, coproto_session *session) {
    for (size_t i = 0; i < relay->part_count; i++) {
        if (session->of_extension[i] != NULL && relay->parts[i].hooks->free_session != NULL) {
            relay->parts[i].hooks->free_session(session->of_extension[i]);
        }
        free(session->of_extension[i]);
    }
    coproto_framer_free(&session->framer);
    free(session);
}

coproto_session *coproto_roster_find(const coproto_relay *relay, uint32_t id) {
    coproto_session *session = relay->sessions;
    while (session != NULL && session->id != id) {
        session = session->next;
    }
    return session;
}

void coproto_relay_number_from(coproto_relay *relay, uint32_t id) {
    relay->last_id = id - 1;
}

coproto_session *coproto_roster_add(coproto_relay *relay, void *connection) {
    while (coproto_roster_find(relay, relay->last_id + 1) != NULL) {
        relay->last_id++;
    }
    if (count_sessions(relay, false) == COPROTO_MAX_PENDING || relay->last_id == UINT32_MAX) {
        return NULL;
    }
    coproto_session *session = malloc(sizeof *session);
    if (session == NULL) {
        return NULL;
    }
    *session = (coproto_session){
        .connection = connection,
        .id = ++relay->last_id,
        .opened = relay->now,
        .deadline = relay->now + relay->config.limits.handshake_timeout,
    };
    if (!add_parts(relay, session)) {
        free_session(relay, session);
        return NULL;
    }
    coproto_session **place = place_of(relay, session->id);
    session->next = *place;
    *place = session;
    return session;
}

bool coproto_roster_activate(coproto_relay *relay, coproto_session *session) {
    if (count_sessions(relay, true) == relay->config.limits.max_players) {
        return false;
    }
    session->active = true;
    if (relay->host == NULL) {
        relay->host = session;
    }
    return true;
}

void coproto_roster_remove(coproto_relay *relay, coproto_session *session) {
    *place_of(relay, session->id) = session->next;
    if (session->active) {
        coproto_relay_announce_leave(relay, session->id);
    }
    if (session == relay->host) {
        relay->host = lowest_active(relay);
        if (relay->host != NULL) {
            coproto_relay_announce_host(relay);
        }
    }
    FOR_EACH_PART_WITH(left, part, relay) {
        part->hooks->left(part, session);
    }
    free_session(relay, session);
}

void coproto_roster_free(coproto_relay *relay) {
    while (relay->sessions != NULL) {
        coproto_session *session = relay->sessions;
        relay->sessions = session->next;
        free_session(relay, session);
    }
}
