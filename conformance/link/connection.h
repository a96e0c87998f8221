/* A client's connection over a real transport, which reports what the relay does to a link. */
#ifndef LINK_CONNECTION_H
#define LINK_CONNECTION_H

#include "gns/gns.h"
#include "link/endpoint.h"
#include "link/transport.h"

typedef struct client_connection client_connection;

typedef struct {
    void (*send)(client_connection *self, const char *bytes, size_t length, coproto_delivery delivery);
    /* Unless it is a reset, it comes after what is queued. */
    void (*close)(client_connection *self, bool reset);
    void (*reading_changed)(client_connection *self);
    bool (*is_in_transit)(client_connection *self); /* may be NULL */
    /* Resets it if it is still open. The next turn of the loop frees it. */
    void (*release)(client_connection *self);
} connection_calls;

/* The first member of a transport's own struct. */
struct client_connection {
    const connection_calls *calls;
    relay_link *link;
    uint32_t number;
};

static inline const link_connection *connection_state(const client_connection *self) {
    return &self->link->connections.items[self->number];
}

typedef struct {
    relay_link *link;
    uint32_t number;
    uv_loop_t *loop;
    const socket_address *relay;
    uint32_t source; /* 0 for the system's address */
} connection_request;

client_connection *tcp_connection_open(connection_request asked);
client_connection *gns_connection_open(connection_request asked, const gns_library *gns);

#endif
