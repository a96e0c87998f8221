/* The relay behind a TCP link: the reference on the link's loop, a launched one, or one that was found. */
#ifndef LINK_TCP_RELAY_H
#define LINK_TCP_RELAY_H

#include "link/endpoint.h"
#include "link/launch.h"

typedef struct {
    socket_address address;
    bool has_addresses;
    char system_address[INET6_ADDRSTRLEN];
    relay_server *reference; /* or NULL */
    launched_relay launched;
    bool may_pause, is_paused;
} tcp_relay;

/* Returns true once the relay accepts connections. Otherwise there is nothing to stop. */
bool tcp_relay_start(tcp_relay *self, const target *relay, uv_loop_t *loop, text *error);
bool tcp_relay_is_down(const tcp_relay *self, text *how);
/* Acts only on a launched relay. The reference runs on the link's loop, so only while the link waits. */
void tcp_relay_set_paused(tcp_relay *self, bool paused);
/* Run the loop afterwards. */
void tcp_relay_stop(tcp_relay *self);

#endif
