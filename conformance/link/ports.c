#include "link/ports.h"

#include "link/endpoint.h"

#include <stdio.h>

enum { FIRST_PORT = 10000, PORT_COUNT = UINT16_MAX + 1 - FIRST_PORT };

/* Without SO_REUSEADDR, because the relay may not set it either. On Windows, the wildcard address does not
 * cover the others. */
bool port_is_free(uint16_t port, coproto_transport transport) {
    socket_address any = endpoint_ipv4(INADDR_ANY, port);
    socket_address local = endpoint_local(port);
    return endpoint_try_binding(&any, transport, false) == 0 &&
           endpoint_try_binding(&local, transport, false) == 0;
}

bool port_is_reusable(uint16_t port, coproto_transport transport) {
    socket_address address = endpoint_local(port);
    return endpoint_try_binding(&address, transport, true) != UV_EADDRINUSE;
}

reserved_port port_reserve_fixed(uint16_t port) {
    char name[32];
    snprintf(name, sizeof name, "relaycheck port %u", port);
    name_claim claim = name_claim_take(name);
    return (reserved_port){claim != 0 ? port : 0, claim};
}

void port_release(reserved_port *port) {
    if (port->claim != 0) {
        name_claim_give_up(port->claim);
    }
    *port = (reserved_port){0};
}

static reserved_port find_outside(port_range avoided, coproto_transport transport) {
    enum { STRIDE = 7919 }; /* a prime, so that every port comes up */
    uint32_t index = (uint32_t)uv_hrtime();
    uv_random(NULL, NULL, &index, sizeof index, 0, NULL);
    reserved_port found = {0};
    for (unsigned tried = 0; tried < PORT_COUNT && found.number == 0; tried++) {
        index = (index % PORT_COUNT + STRIDE) % PORT_COUNT;
        uint16_t port = (uint16_t)(FIRST_PORT + index);
        found = port < avoided.low || port > avoided.high ? port_reserve_fixed(port) : found;
        if (found.number != 0 && !port_is_free(port, transport)) {
            port_release(&found);
        }
    }
    return found;
}

reserved_port port_reserve(coproto_transport transport) {
    reserved_port found = find_outside(ephemeral_ports(), transport);
    return found.number != 0 ? found : find_outside((port_range){0, 0}, transport);
}
