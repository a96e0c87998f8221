/* Finds out whether a relay listens, with a connection that says nothing and leaves properly. */
#ifndef LINK_PROBE_H
#define LINK_PROBE_H

#include "link/endpoint.h"

typedef enum { PROBE_FAILED, PROBE_CLOSED, PROBE_IGNORED, PROBE_ANSWERED } probe_outcome;

typedef struct {
    probe_outcome outcome;
    int failure;                   /* FAILED: a libuv error */
    char source[INET6_ADDRSTRLEN]; /* otherwise: the address that it came from */
} probe_result;

/* With `own_address`, it uses up none of the connection attempts of the system's address. Over messages it is
 * an empty datagram, which a relay ignores and the system refuses if there is none. */
probe_result probe_relay(const socket_address *relay, coproto_transport transport, bool own_address);

#endif
