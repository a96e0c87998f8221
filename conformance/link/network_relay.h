/* The relay behind a link with sockets: the reference on the link's loop, a launched one, or one that was
 * found. */
#ifndef LINK_NETWORK_RELAY_H
#define LINK_NETWORK_RELAY_H

#include "link/endpoint.h"
#include "link/launch.h"

typedef struct {
    socket_address address;
    coproto_transport transport;
    bool has_addresses;
    char system_address[INET6_ADDRSTRLEN];
    relay_server *reference; /* or NULL */
    launched_relay launched;
    bool may_pause, is_paused;
} network_relay;

/* Returns true once the relay accepts connections. Otherwise there is nothing to stop. */
bool network_relay_start(network_relay *self, const target *relay, uv_loop_t *loop, text *error);
bool network_relay_is_down(const network_relay *self, text *how);
/* Acts only on a launched relay. The reference runs on the link's loop, so only while the link waits. */
void network_relay_set_paused(network_relay *self, bool paused);
/* Run the loop afterwards. */
void network_relay_stop(network_relay *self);

#endif
