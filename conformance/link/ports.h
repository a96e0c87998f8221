/* Ports for launched relays. Any thread may call these. */
#ifndef LINK_PORTS_H
#define LINK_PORTS_H

#include <stdbool.h>
#include <stdint.h>

/* A free port that no other link or run holds, if possible one that the system gives to no outgoing
 * connection. 0 if there is none. */
uint16_t port_reserve(void);
/* Reserves that very port, whether it is free or not. False if another link or run holds it. */
bool port_reserve_fixed(uint16_t port);
void port_release(uint16_t port);
bool port_is_free(uint16_t port);
/* Whether a relay that sets SO_REUSEADDR could listen there, on 127.0.0.1. */
bool port_is_reusable(uint16_t port);

#endif
