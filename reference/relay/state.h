/* What the relay's files share. */
#ifndef COPROTO_RELAY_STATE_H
#define COPROTO_RELAY_STATE_H

#include "coproto/extensions.h"
#include "coproto/framer.h"
#include "coproto/message.h"
#include "meters.h"

/* A cell of 0 means no scope yet; a worldspace of 0 means none (O-17). */
typedef struct {
    uint32_t cell, worldspace;
    double x, y;
} coproto_scope;

typedef struct coproto_session {
    struct coproto_session *next;
    void *connection;
    uint32_t id;
    bool active;
    coproto_time opened, deadline;
    coproto_framer framer;
    coproto_rate_meter meter;
    coproto_scope scope;
    double last_sequence;
    uint32_t last_accepted[COPROTO_FAMILIES], last_sent[COPROTO_FAMILIES]; /* the numbers of headers */
    void *of_extension[COPROTO_MAX_EXTENSIONS];                            /* by the order of `parts` */
} coproto_session;

/* An extension's share of one relay. */
typedef struct coproto_part {
    const struct coproto_part_hooks *hooks;
    coproto_relay *relay;
    void *state; /* zeroed at first, as is that of each session */
} coproto_part;

/* Any may be NULL. */
typedef struct coproto_part_hooks {
    size_t state_size, session_size;
    /* False rejects an active client's usable packet. It comes before the base rules' test of the state. */
    bool (*admits)(coproto_part *part, coproto_session *sender, const coproto_packet *packet);
    /* The packet has gone to the audience of its descriptor. */
    void (*accepted)(coproto_part *part, coproto_session *sender, const coproto_packet *packet);
    void (*activated)(coproto_part *part, coproto_session *session);
    /* It is no longer among the sessions. */
    void (*left)(coproto_part *part, coproto_session *session);
    void (*free_session)(void *state);
    /* May add members to a packet that the relay is about to send. */
    void (*composing)(coproto_packet *packet);
} coproto_part_hooks;

#define EXTENSION(name) extern const coproto_part_hooks coproto_##name##_relay;
#include "../../extensions/list.def"
#undef EXTENSION

struct coproto_relay {
    coproto_relay_config config;
    coproto_message_sender *send_message; /* NULL on the byte stream */
    coproto_time now;
    coproto_session *sessions; /* by rising id */
    coproto_session *host;
    uint32_t last_id;
    coproto_attempt_meter attempts;
    coproto_part parts[COPROTO_MAX_EXTENSIONS];
    size_t part_count;
    bool lacked_memory; /* a part did, for the packet in hand */
    /* The packet that was last composed, with room for a header before it and an LF after it. */
    coproto_type composed_type;
    size_t composed_length;
    char composed[COPROTO_HEADER_SIZE + COPROTO_MAX_LINE + 1];
};

#define FOR_EACH_PART_WITH(hook, part, relay)                                                                \
    for (coproto_part * (part) = (relay)->parts; (part) != (relay)->parts + (relay)->part_count; (part)++)   \
        if ((part)->hooks->hook != NULL)

static inline void *coproto_part_state(const coproto_part *part, const coproto_session *session) {
    return session->of_extension[part - part->relay->parts];
}

/* Why the relay closes a connection. */
typedef enum {
    COPROTO_GOES_ON,
    COPROTO_END_TOO_MANY_ATTEMPTS,
    COPROTO_END_BUSY,
    COPROTO_END_FULL,
    COPROTO_END_HANDSHAKE_TIMEOUT,
    COPROTO_END_IDLE_TIMEOUT,
    COPROTO_END_FLOOD,
    COPROTO_END_OVERSIZED
} coproto_ending;

/* output.c: a packet is composed once, and then sent to any number of connections. */

/* Stamps the packet with the relay's time. One that has grown too long is sent to nobody (FRM-14). */
void coproto_relay_compose(coproto_relay *relay, coproto_packet *packet);
void coproto_relay_send(coproto_relay *relay, coproto_session *recipient);
/* To every active client but `except`, which may be NULL. */
void coproto_relay_broadcast(coproto_relay *relay, const coproto_session *except);
/* `type` is welcome or sessionReady. */
void coproto_relay_greet(coproto_relay *relay, coproto_session *session, coproto_type type);
void coproto_relay_announce_host(coproto_relay *relay);
void coproto_relay_announce_leave(coproto_relay *relay, uint32_t id);
void coproto_relay_dismiss(coproto_relay *relay, void *connection, coproto_ending why);

/* roster.c: who is connected, who is active, and who is host. */

coproto_session *coproto_roster_find(const coproto_relay *relay, uint32_t id);
/* Adds a pending session, or returns NULL if there is no room for one. */
coproto_session *coproto_roster_add(coproto_relay *relay, void *connection);
/* False if the relay is full. */
bool coproto_roster_activate(coproto_relay *relay, coproto_session *session);
/* Frees the session, tells the others, and hands authority on. */
void coproto_roster_remove(coproto_relay *relay, coproto_session *session);
void coproto_roster_free(coproto_relay *relay);

/* interest.c */

coproto_scope coproto_scope_of(const coproto_record *record);
bool coproto_scope_is_relevant(const coproto_relay *relay, coproto_scope source, coproto_scope recipient);

/* combat.c */

/* False if the target is out of range or the sequence number is old. Otherwise the number is used up. */
bool coproto_combat_take_hit(const coproto_relay *relay, coproto_session *sender,
                             const coproto_session *target, const coproto_record *hit);

/* forward.c */

/* Passes an active client's usable packet to its audience. False if the state of the session rejects it. */
bool coproto_relay_forward(coproto_relay *relay, coproto_session *sender, coproto_packet *packet);

#endif
