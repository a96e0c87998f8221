#include "link/endpoint.h"

#include "link/addresses.h"
#include "link/link.h"
#include "support/clock.h"

#include <stdlib.h>
#include <string.h>

enum { LOOPBACK_NETWORK = 127 };

socket_address endpoint_ipv4(uint32_t host, uint16_t port) {
    return (socket_address){
        .v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(host)}};
}

static socklen_t length_of(const socket_address *address) {
    return address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
}

socket_address endpoint_local(uint16_t port) {
    return endpoint_ipv4(INADDR_LOOPBACK, port);
}

static bool is_port(const char *digits) {
    long number = strtol(digits, NULL, 10);
    return digits[strspn(digits, "0123456789")] == '\0' && number >= 1 && number <= UINT16_MAX;
}

/* Returns a new string, or NULL if the name is malformed. */
static char *split_host(const char *name, const char **port) {
    const char *colon = strrchr(name, ':');
    if (colon == NULL || colon == name || !is_port(colon + 1)) {
        return NULL;
    }
    *port = colon + 1;
    size_t length = (size_t)(colon - name);
    if (name[0] == '[' && length > 2 && colon[-1] == ']') {
        return memory_copy(name + 1, length - 2);
    }
    return strcspn(name, ":[]") == length ? memory_copy(name, length) : NULL;
}

static int look_up(const char *host, const char *port, socket_address *relay) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *answers;
    sockets_prepare();
    int status = getaddrinfo(host, port, &hints, &answers);
    if (status != 0) {
        return status;
    }
    const struct addrinfo *chosen = answers;
    for (const struct addrinfo *next = answers; chosen->ai_family != AF_INET && next != NULL;
         next = next->ai_next) {
        chosen = next->ai_family == AF_INET ? next : chosen;
    }
    memcpy(relay, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(answers);
    return 0;
}

bool endpoint_resolve(const char *name, socket_address *relay, text *error) {
    const char *port;
    char *host = split_host(name, &port);
    int status = host != NULL ? look_up(host, port, relay) : EAI_NONAME;
    if (status != 0) {
        text_add_string(error, "cannot connect to '");
        text_add_printable(error, name, strlen(name), 200);
        text_printf(error, "': %s",
                    host != NULL ? gai_strerror(status)
                                 : "expected HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535");
    }
    free(host);
    return status == 0;
}

bool endpoint_is_loopback(const socket_address *relay) {
    if (relay->any.sa_family == AF_INET) {
        return ntohl(relay->v4.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
    }
    const struct in6_addr *host = &relay->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) ||
           (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[MAPPED_IPV4_AT] == LOOPBACK_NETWORK);
}

int endpoint_try_binding(const socket_address *address, coproto_transport transport,
                         bool ignores_closed_connections) {
    uv_os_sock_t trial =
        socket_open(address->any.sa_family, transport == COPROTO_STREAM ? SOCK_STREAM : SOCK_DGRAM);
    if (ignores_closed_connections && transport == COPROTO_STREAM) {
        socket_ignore_closed_connections(trial);
    }
    int failure = bind(trial, &address->any, length_of(address)) == 0 ? 0 : socket_failure();
    socket_close(trial);
    return failure;
}

static bool is_own_host(socket_address address) {
    *socket_port(&address) = 0;
    return endpoint_try_binding(&address, COPROTO_STREAM, false) == 0;
}

static bool is_wildcard(const struct in6_addr *host) {
    return IN6_IS_ADDR_UNSPECIFIED(host) ||
           (IN6_IS_ADDR_V4MAPPED(host) && memcmp(&host->s6_addr[MAPPED_IPV4_AT], "\0\0\0", 4) == 0);
}

bool endpoint_reaches(const socket_address *relay, const socket_address *listening) {
    struct sockaddr_in6 to = socket_as_ipv6(relay);
    struct sockaddr_in6 own = socket_as_ipv6(listening);
    bool is_to_ipv4 = IN6_IS_ADDR_V4MAPPED(&to.sin6_addr);
    if (to.sin6_port != own.sin6_port) {
        return false;
    }
    if (is_wildcard(&own.sin6_addr)) {
        /* IPv6's wildcard takes IPv4 too. */
        return (is_to_ipv4 || !IN6_IS_ADDR_V4MAPPED(&own.sin6_addr)) && is_own_host(*relay);
    }
    if (is_wildcard(&to.sin6_addr)) {
        /* A connection to a wildcard goes to loopback. */
        memcpy(&to.sin6_addr.s6_addr[MAPPED_IPV4_AT], &(uint32_t){htonl(is_to_ipv4 ? INADDR_LOOPBACK : 1)},
               4);
    }
    return IN6_ARE_ADDR_EQUAL(&to.sin6_addr, &own.sin6_addr);
}

bool endpoint_takes_any_source(const socket_address *relay) {
    return relay->any.sa_family == AF_INET && endpoint_is_loopback(relay) &&
           is_own_host(endpoint_ipv4(loopback_address_at(0), 0));
}

/* The relay's system sizes its send buffer by our segments. With loopback's own, that is about 3 MB however
 * small our window; with those of an ordinary network, about 40 KB at first. */
static void ask_for_small_buffers(uv_os_sock_t socket) {
    enum { SEGMENT = 1400, RECEIVE_BUFFER = 16384 };
    socket_limit_segments(socket, SEGMENT);
    socket_set_option(socket, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER);
}

void endpoint_give_up(int failure) {
    fprintf(stderr, "relaycheck: cannot make a socket: %s\n", uv_strerror(failure));
    exit(2);
}

static uv_os_sock_t open_from(const socket_address *relay, int type, uint32_t source) {
    uv_os_sock_t socket = socket_open(relay->any.sa_family, type);
    socket_address own = endpoint_ipv4(source, 0);
    if (socket == NO_SOCKET || (source != 0 && bind(socket, &own.any, length_of(&own)) != 0)) {
        endpoint_give_up(socket_failure());
    }
    return socket;
}

uv_os_sock_t endpoint_dial_datagrams(const socket_address *relay, uint32_t source) {
    uv_os_sock_t socket = open_from(relay, SOCK_DGRAM, source);
    (void)connect(socket, &relay->any, length_of(relay));
    return socket;
}

uv_os_sock_t endpoint_dial(const socket_address *relay, uint32_t source, bool small_buffer, int *failure) {
    uv_os_sock_t socket = open_from(relay, SOCK_STREAM, source);
    socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    if (small_buffer) {
        ask_for_small_buffers(socket);
    }
    int status = connect(socket, &relay->any, length_of(relay)) == 0 ? 0 : socket_failure();
    *failure = status == UV_EAGAIN ? 0 : status;
    return socket;
}

void socket_set_option(uv_os_sock_t socket, int level, int name, int value) {
    setsockopt(socket, level, name, (const char *)&value, sizeof value);
}

bool socket_await(uv_os_sock_t socket, int wanted, coproto_time deadline) {
    for (coproto_time left; (left = deadline - clock_now()) > 0 && link_interrupted() == 0;) {
        if (socket_poll(socket, wanted, left < WAIT_SLICE ? left : WAIT_SLICE)) {
            return true;
        }
    }
    return false;
}
