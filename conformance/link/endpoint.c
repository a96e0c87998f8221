#include "link/endpoint.h"

#include "link/addresses.h"
#include "link/clock.h"
#include "link/link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static socket_address ipv4_address(uint32_t host, uint16_t port) {
    return (socket_address){
        .v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(host)}}};
}

socket_address endpoint_local(uint16_t port) {
    return ipv4_address(INADDR_LOOPBACK, port);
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
        return ntohl(relay->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    const struct in6_addr *host = &relay->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) || (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

static bool is_own_host(socket_address address) {
    *(address.any.sa_family == AF_INET ? &address.v4.sin_port : &address.v6.sin6_port) = 0;
    int trial = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool bound = bind(trial, &address.any, sizeof address) == 0;
    close(trial);
    return bound;
}

/* With an IPv4 address mapped into IPv6, so that every spelling of an address compares equal. */
static struct sockaddr_in6 as_ipv6(const socket_address *address) {
    if (address->any.sa_family == AF_INET6) {
        return address->v6;
    }
    struct sockaddr_in6 mapped = {.sin6_port = address->v4.sin_port};
    mapped.sin6_addr.s6_addr32[2] = htonl(UINT16_MAX);
    mapped.sin6_addr.s6_addr32[3] = address->v4.sin_addr.s_addr;
    return mapped;
}

static bool is_wildcard(const struct in6_addr *host) {
    return IN6_IS_ADDR_UNSPECIFIED(host) || (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr32[3] == INADDR_ANY);
}

bool endpoint_reaches(const socket_address *relay, const socket_address *listening) {
    struct sockaddr_in6 to = as_ipv6(relay);
    struct sockaddr_in6 own = as_ipv6(listening);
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
        to.sin6_addr.s6_addr32[3] = htonl(is_to_ipv4 ? INADDR_LOOPBACK : 1);
    }
    return IN6_ARE_ADDR_EQUAL(&to.sin6_addr, &own.sin6_addr);
}

static bool bind_source(int descriptor, uint32_t source) {
    socket_address address = ipv4_address(source, 0);
    return bind(descriptor, &address.any, sizeof address.v4) == 0;
}

bool endpoint_takes_any_source(const socket_address *relay) {
    return relay->any.sa_family == AF_INET && endpoint_is_loopback(relay) &&
           is_own_host(ipv4_address(loopback_address_at(0), 0));
}

/* The relay's system sizes its send buffer by our segments. With loopback's own, that is about 3 MB however
 * small our window; with those of an ordinary network, about 40 KB at first. */
static void ask_for_small_buffers(int descriptor) {
    enum { SEGMENT = 1400, RECEIVE_BUFFER = 16384 };
    setsockopt(descriptor, IPPROTO_TCP, TCP_MAXSEG, &(int){SEGMENT}, sizeof(int));
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER}, sizeof(int));
}

int endpoint_dial(const socket_address *relay, uint32_t source, bool small_buffer, int *failure) {
    int descriptor = socket(relay->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || (source != 0 && !bind_source(descriptor, source))) {
        perror("relaycheck: cannot make a socket");
        exit(2);
    }
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (small_buffer) {
        ask_for_small_buffers(descriptor);
    }
    socklen_t length = relay->any.sa_family == AF_INET ? sizeof relay->v4 : sizeof relay->v6;
    *failure = connect(descriptor, &relay->any, length) == 0 || errno == EINPROGRESS ? 0 : errno;
    return descriptor;
}

void socket_raise_limit(void) {
    enum { WANTED_DESCRIPTORS = 65536 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED_DESCRIPTORS) {
        limit.rlim_cur = limit.rlim_max < WANTED_DESCRIPTORS ? limit.rlim_max : WANTED_DESCRIPTORS;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

bool socket_await(int socket, short events, coproto_time deadline) {
    for (coproto_time left; (left = deadline - clock_now()) > 0 && link_interrupted() == 0;) {
        struct timespec slice = clock_timespec(left < WAIT_SLICE ? left : WAIT_SLICE);
        if (ppoll(&(struct pollfd){.fd = socket, .events = events}, 1, &slice, NULL) > 0) {
            return true;
        }
    }
    return false;
}
