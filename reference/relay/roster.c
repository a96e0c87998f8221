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

static void free_session(coproto_session *session) {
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
    free_session(session);
}

void coproto_roster_free(coproto_relay *relay) {
    while (relay->sessions != NULL) {
        coproto_session *session = relay->sessions;
        relay->sessions = session->next;
        free_session(session);
    }
}
