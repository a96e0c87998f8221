/* Ports for launched relays. Any thread may call these. */
#ifndef LINK_PORTS_H
#define LINK_PORTS_H

#include "system/sockets.h"

#include <coproto/limits.h>

/* A relay takes a while to bind its port, and meanwhile no other link or run may pick it. Zeroed, there is
 * none. */
typedef struct {
    uint16_t number;
    name_claim claim;
} reserved_port;

/* A free port, if possible one that the system gives to no outgoing connection. */
reserved_port port_reserve(coproto_transport transport);
/* That very port, whether it is free or not. None if another link or run holds it. */
reserved_port port_reserve_fixed(uint16_t port);
void port_release(reserved_port *port);
bool port_is_free(uint16_t port, coproto_transport transport);
/* Whether a relay that sets SO_REUSEADDR could listen there, on 127.0.0.1. */
bool port_is_reusable(uint16_t port, coproto_transport transport);

#endif
