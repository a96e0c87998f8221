/* An IPv4 or IPv6 address with its port. */
#ifndef SERVE_SOCKET_ADDRESS_H
#define SERVE_SOCKET_ADDRESS_H

#include <uv.h>

/* Where an IPv6 address holds an IPv4 one. */
enum { MAPPED_IPV4_AT = 12 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static inline uint16_t *socket_port(socket_address *address) {
    return address->any.sa_family == AF_INET6 ? &address->v6.sin6_port : &address->v4.sin_port;
}

/* With an IPv4 address mapped into IPv6, so that every spelling of an address compares equal. */
struct sockaddr_in6 socket_as_ipv6(const socket_address *address);

#endif
