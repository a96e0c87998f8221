#include "serve/socket_address.h"

#include <string.h>

struct sockaddr_in6 socket_as_ipv6(const socket_address *address) {
    if (address->any.sa_family == AF_INET6) {
        return address->v6;
    }
    struct sockaddr_in6 mapped = {.sin6_port = address->v4.sin_port};
    memset(&mapped.sin6_addr.s6_addr[MAPPED_IPV4_AT - 2], UINT8_MAX, 2);
    memcpy(&mapped.sin6_addr.s6_addr[MAPPED_IPV4_AT], &address->v4.sin_addr, sizeof address->v4.sin_addr);
    return mapped;
}
