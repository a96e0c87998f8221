/* What the simulated links share: the reference relay in memory, and a virtual clock. The same calls always
 * give the same events. */
#ifndef LINK_SIMULATION_H
#define LINK_SIMULATION_H

#include "link/transport.h"

#include <coproto/relay.h>

/* The first member of a simulated link's own struct. */
typedef struct {
    relay_link base;
    coproto_relay *relay;
    coproto_time now;
    uint32_t addresses_used;
} simulation;

/* `send` and `close` are the reference relay's callbacks. */
simulation simulation_of_stream(const link_transport *transport, const target *relay,
                                void (*send)(void *connection, const char *bytes, size_t length),
                                void (*close)(void *connection));
simulation simulation_of_messages(const link_transport *transport, const target *relay,
                                  coproto_message_sender *send, void (*close)(void *connection));
/* Returns the connection's id, as coproto_relay_open does. */
uint32_t simulation_accept(simulation *self, uint32_t address, void *connection);

/* For a link_transport. */
coproto_time simulation_now(relay_link *link);
uint32_t simulation_new_address(relay_link *link);
void simulation_after_event(relay_link *link);

#endif
