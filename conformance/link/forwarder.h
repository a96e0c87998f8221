/* Passes one connection's datagrams between the library and the relay, on a link's loop. The library cannot
 * choose its source address, and does not tell when the relay has heard of a close. This does both.
 *
 * The library also sends a close only once, and again only in answer to a datagram. So that a close which is
 * lost does not go unseen for 10 s or more, the forwarder keeps repeating the last datagram. */
#ifndef LINK_FORWARDER_H
#define LINK_FORWARDER_H

#include "link/endpoint.h"

/* What the relay's last datagram shows. */
typedef enum {
    RELAY_END_OPEN,
    RELAY_END_CLOSED, /* it has closed the connection, or confirms the client's close */
    RELAY_END_REFUSED /* nothing listens on its port */
} relay_end;

typedef void forwarder_listener(void *user, relay_end shown);
typedef struct forwarder forwarder;

/* `source` is as for endpoint_dial. `*port` gets the one of 127.0.0.1 that the library is to connect to. */
forwarder *forwarder_open(uv_loop_t *loop, const socket_address *relay, uint32_t source,
                          forwarder_listener *listener, void *user, uint16_t *port);
/* The client has closed, and the relay has yet to confirm that. */
void forwarder_note_closing(forwarder *self);
/* Both ends know that the connection is over. Datagrams still pass, but none is repeated. */
void forwarder_note_end(forwarder *self);
/* The next turn of the loop frees it. */
void forwarder_close(forwarder *self);

#endif
