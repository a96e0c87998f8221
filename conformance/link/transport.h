/* What link.c needs of a way to reach a relay. link.c keeps the connections' states and reports the
 * clients' own events, so a transport is only ever asked for what makes sense. */
#ifndef LINK_TRANSPORT_H
#define LINK_TRANSPORT_H

#include "link/link.h"
#include "link/tail.h"

typedef struct {
    coproto_time (*now)(relay_link *link);
    uint32_t (*new_address)(relay_link *link);
    /* Opens the next connection. An address of 0 stands for the system's own. */
    void (*open)(relay_link *link, uint32_t address);
    /* A write, which is reliable, or a message. */
    void (*send)(relay_link *link, uint32_t connection, const char *bytes, size_t length,
                 coproto_delivery delivery);
    void (*close)(relay_link *link, uint32_t connection, bool reset);
    /* Returns when link->heard is set, at `until`, or on an interrupt. */
    void (*wait)(relay_link *link, coproto_time until);
    /* Resets and forgets every connection. */
    void (*clear)(relay_link *link);
    /* Frees the link, which has been cleared. */
    void (*stop)(relay_link *link);

    /* These may be NULL. */
    void (*after_event)(relay_link *link);
    void (*reading_changed)(relay_link *link, uint32_t connection); /* see link_readable */
    bool (*is_in_transit)(relay_link *link);
    void (*pause_relay)(relay_link *link);
    bool (*relay_is_down)(relay_link *link, text *how);
    output_tail *(*relay_output)(relay_link *link); /* NULL unless the relay was launched */
} link_transport;

typedef struct {
    bool client_closed;
    bool over; /* reset by the client, or closed by the relay */
    bool stalled;
    size_t may_read; /* bytes, though it is stalled */
    bool has_small_buffer;
} link_connection;

/* How many bytes the connection takes in now. */
static inline size_t link_readable(const link_connection *state) {
    return state->over ? 0 : state->stalled ? state->may_read : SIZE_MAX;
}

enum { LINK_ADDRESS_TEXT_SIZE = 46 };

/* The first member of a transport's own struct. */
struct relay_link {
    const link_transport *transport;
    double epoch;
    bool has_addresses;
    char system_address[LINK_ADDRESS_TEXT_SIZE];
    coproto_time lateness, lateness_since; /* the greatest of this period, and when that began */
    coproto_time earlier_lateness;         /* of the period before */
    work_cutoff cutoff;
    bool heard; /* the relay has caused an event during this wait */
    link_listener *listener;
    void *user;
    LIST(link_connection) connections;
};

void link_report_bytes(relay_link *link, uint32_t connection, const char *bytes, size_t length);
void link_report_message(relay_link *link, uint32_t connection, const char *bytes, size_t length,
                         coproto_delivery delivery);
void link_report_close(relay_link *link, uint32_t connection, bool reset);
void link_note_lateness(relay_link *link, coproto_time lateness);
/* Something reliable has taken that long to get through. */
void link_note_transit(relay_link *link, coproto_time duration);

relay_link *simulated_stream_start(const target *relay);
relay_link *simulated_messages_start(const target *relay);
relay_link *network_link_start(const target *relay, text *error);

#endif
