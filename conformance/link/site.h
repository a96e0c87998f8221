/* The relay behind a TCP link: the reference on the link's loop, a launched one, or one that was found. */
#ifndef LINK_SITE_H
#define LINK_SITE_H

#include "link/endpoint.h"
#include "link/launch.h"

typedef struct {
    socket_address address;
    bool has_addresses;
    char system_address[INET6_ADDRSTRLEN];
    relay_server *reference; /* or NULL */
    launched_relay launched;
} relay_site;

/* Returns true once the relay accepts connections. Otherwise there is nothing to stop. */
bool site_start(relay_site *site, const target *relay, uv_loop_t *loop, text *error);
bool site_is_down(const relay_site *site, text *how);
void site_add_output(const relay_site *site, text *out);
/* Run the loop afterwards. */
void site_stop(relay_site *site);

#endif
