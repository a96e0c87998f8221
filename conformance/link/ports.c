#include "link/ports.h"

#include "link/endpoint.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

enum { FIRST_PORT = 10000, PORT_COUNT = UINT16_MAX + 1 - FIRST_PORT };

typedef struct {
    unsigned low, high;
} port_range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int claims[UINT16_MAX + 1];

static port_range ephemeral_ports(void) {
    port_range range = {32768, UINT16_MAX};
    FILE *setting = fopen("/proc/sys/net/ipv4/ip_local_port_range", "re");
    if (setting != NULL) {
        char line[32];
        if (fgets(line, sizeof line, setting) != NULL) {
            char *rest;
            range.low = (unsigned)strtoul(line, &rest, 10);
            range.high = (unsigned)strtoul(rest, NULL, 10);
        }
        fclose(setting);
    }
    return range;
}

/* Without SO_REUSEADDR, because the relay may not set it either. */
bool port_is_free(uint16_t port) {
    socket_address address = {.v4 = {.sin_family = AF_INET, .sin_port = htons(port)}};
    int trial = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool bound = bind(trial, &address.any, sizeof address.v4) == 0;
    close(trial);
    return bound;
}

bool port_is_reusable(uint16_t port) {
    socket_address address = endpoint_local(port);
    int trial = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(trial, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool is_in_use = bind(trial, &address.any, sizeof address.v4) != 0 && errno == EADDRINUSE;
    close(trial);
    return !is_in_use;
}

/* A relay takes a while to bind its port, and meanwhile another run must not pick it. The claim is a socket
 * in the abstract namespace, which ends with the process. */
static bool claim(uint16_t port) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "relaycheck port %u", port);
    int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(holder, (const struct sockaddr *)&name, sizeof name) != 0) {
        close(holder);
        return false;
    }
    claims[port] = holder;
    return true;
}

static void give_up_claim(uint16_t port) {
    if (claims[port] > 0) {
        close(claims[port]);
        claims[port] = 0;
    }
}

static bool claim_if_free(uint16_t port) {
    if (!claim(port)) {
        return false;
    }
    bool is_free = port_is_free(port);
    if (!is_free) {
        give_up_claim(port);
    }
    return is_free;
}

static uint16_t find_outside(port_range avoided) {
    enum { STRIDE = 7919 }; /* a prime, so that every port comes up */
    uint32_t index = (uint32_t)uv_hrtime();
    uv_random(NULL, NULL, &index, sizeof index, 0, NULL);
    for (unsigned tried = 0; tried < PORT_COUNT; tried++) {
        index = (index % PORT_COUNT + STRIDE) % PORT_COUNT;
        uint16_t port = (uint16_t)(FIRST_PORT + index);
        if ((port < avoided.low || port > avoided.high) && claim_if_free(port)) {
            return port;
        }
    }
    return 0;
}

uint16_t port_reserve(void) {
    pthread_mutex_lock(&lock);
    uint16_t port = find_outside(ephemeral_ports());
    if (port == 0) {
        port = find_outside((port_range){0, 0});
    }
    pthread_mutex_unlock(&lock);
    return port;
}

bool port_reserve_fixed(uint16_t port) {
    pthread_mutex_lock(&lock);
    bool claimed = claim(port);
    pthread_mutex_unlock(&lock);
    return claimed;
}

void port_release(uint16_t port) {
    pthread_mutex_lock(&lock);
    give_up_claim(port);
    pthread_mutex_unlock(&lock);
}
