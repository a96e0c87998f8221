#include "record/proxy.h"

#include "capture/capture.h"
#include "link/clock.h"
#include "link/link.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CLIENT, RELAY, BUFFER_SIZE = 65536, POLL_MILLISECONDS = 100 };

/* One end of a connection, and what has been read from it. It is not read again until that is passed on,
 * so each side feels the other's backlog. */
typedef struct {
    int socket;
    bool ended;
    size_t start, end;
    char bytes[BUFFER_SIZE];
} side;

typedef struct {
    uint32_t connection;
    bool broken, stalled;
    side sides[2];
} pair;

typedef struct {
    const socket_address *relay;
    FILE *capture;
    coproto_time began;
    int failure;
    uint32_t opened;
    LIST(pair *) pairs;
    LIST(struct pollfd) polls;
    LIST(struct in6_addr) addresses;
} proxy;

static void note(proxy *self, event happened) {
    happened.time = clock_now() - self->began;
    capture_write_event(self->capture, &happened, NULL);
    if (fflush(self->capture) != 0 && self->failure == 0) {
        self->failure = errno;
    }
}

/* The relay limits connections by address. On loopback, each client address gets one of its own to stand for
 * it, so that the limit applies as it would without the proxy. */
static uint32_t source_for(proxy *self, const socket_address *client) {
    if (!endpoint_takes_any_source(self->relay)) {
        return 0;
    }
    struct in6_addr key = {0};
    if (client->any.sa_family == AF_INET) {
        memcpy(&key, &client->v4.sin_addr, sizeof client->v4.sin_addr);
    } else {
        key = client->v6.sin6_addr;
    }
    size_t index = 0;
    while (index < self->addresses.count && memcmp(&self->addresses.items[index], &key, sizeof key) != 0) {
        index++;
    }
    if (index == self->addresses.count) {
        LIST_ADD(self->addresses, key);
    }
    return (uint32_t)(0x7F800001 + (index / 254 % 0x7FFF << 8) + index % 254);
}

static void accept_client(proxy *self, int listener) {
    socket_address address = {0};
    socklen_t size = sizeof address;
    int client = accept4(listener, &address.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (client < 0) {
        return;
    }
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    uint32_t source = source_for(self, &address);
    char name[INET6_ADDRSTRLEN] = "proxy";
    if (source != 0) {
        bool is_v4 = address.any.sa_family == AF_INET;
        inet_ntop(address.any.sa_family, is_v4 ? (void *)&address.v4.sin_addr : &address.v6.sin6_addr, name,
                  sizeof name);
    }
    pair *added = memory_new(sizeof *added);
    added->connection = self->opened++;
    note(self,
         (event){.kind = EVENT_OPEN, .connection = added->connection, .bytes = name, .length = strlen(name)});
    int failure = 0;
    added->sides[CLIENT].socket = client;
    added->sides[RELAY].socket = endpoint_dial(self->relay, source, &failure);
    if (failure != 0) {
        added->broken = true;
        note(self, (event){.kind = EVENT_RELAY_CLOSE, .connection = added->connection, .reset = true});
    }
    LIST_ADD(self->pairs, added);
}

static void take_from(proxy *self, pair *of, int which) {
    side *from = &of->sides[which];
    ssize_t count = read(from->socket, from->bytes, sizeof from->bytes);
    if (count > 0) {
        from->start = 0;
        from->end = (size_t)count;
        note(self, (event){.kind = which == CLIENT ? EVENT_SEND : EVENT_RECEIVE,
                           .connection = of->connection,
                           .bytes = from->bytes,
                           .length = from->end});
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        from->ended = true;
        of->broken = count < 0;
        note(self, (event){.kind = which == CLIENT ? EVENT_CLIENT_CLOSE : EVENT_RELAY_CLOSE,
                           .connection = of->connection,
                           .reset = of->broken});
        if (!of->broken) {
            shutdown(of->sides[!which].socket, SHUT_WR);
        }
    }
}

/* A side that cannot be written to has ended, and reading it shows how. */
static void pass_on(proxy *self, pair *of, int which) {
    side *from = &of->sides[which];
    ssize_t count =
        send(of->sides[!which].socket, from->bytes + from->start, from->end - from->start, MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
        from->start = from->end;
        of->broken = of->sides[!which].ended;
    }
    from->start += count > 0 ? (size_t)count : 0;
    if (which == RELAY && of->stalled != (from->start < from->end)) {
        of->stalled = !of->stalled;
        note(self, (event){.kind = of->stalled ? EVENT_STALL : EVENT_RESUME, .connection = of->connection});
    }
}

static bool has_backlog(const side *from) {
    return from->start < from->end;
}

static void close_pair(pair *ended) {
    for (int which = CLIENT; which <= RELAY; which++) {
        setsockopt(ended->sides[which].socket, SOL_SOCKET, SO_LINGER, &(struct linger){ended->broken, 0},
                   sizeof(struct linger));
        close(ended->sides[which].socket);
    }
    free(ended);
}

static void await_sockets(proxy *self, int listener) {
    self->polls.count = 0;
    LIST_ADD(self->polls, (struct pollfd){listener, POLLIN, 0});
    for (size_t i = 0; i < 2 * self->pairs.count; i++) {
        const side *sides = self->pairs.items[i / 2]->sides;
        const side *own = &sides[i % 2];
        short events = (short)((own->ended || has_backlog(own) ? 0 : POLLIN) |
                               (has_backlog(&sides[1 - i % 2]) ? POLLOUT : 0));
        LIST_ADD(self->polls, (struct pollfd){events != 0 ? own->socket : -1, events, 0});
    }
    poll(self->polls.items, self->polls.count, POLL_MILLISECONDS);
}

static void serve_pairs(proxy *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->pairs.count; i++) {
        pair *each = self->pairs.items[i];
        for (int which = CLIENT; which <= RELAY && !each->broken; which++) {
            const side *from = &each->sides[which];
            if (self->polls.items[1 + 2 * i + (size_t)which].revents != 0 && !from->ended &&
                !has_backlog(from)) {
                take_from(self, each, which);
            }
            if (has_backlog(from)) {
                pass_on(self, each, which);
            }
        }
        if (each->broken || (each->sides[CLIENT].ended && each->sides[RELAY].ended)) {
            close_pair(each);
        } else {
            self->pairs.items[kept++] = each;
        }
    }
    self->pairs.count = kept;
}

int proxy_run(int listener, const socket_address *relay, FILE *capture) {
    proxy self = {.relay = relay, .capture = capture, .began = clock_now()};
    capture_write_header(capture,
                         &(capture_info){.epoch = (double)clock_read(CLOCK_REALTIME) / COPROTO_SECOND});
    self.failure = fflush(capture) != 0 ? errno : 0;
    while (self.failure == 0 && link_interrupted() == 0) {
        await_sockets(&self, listener);
        serve_pairs(&self);
        if (self.polls.items[0].revents != 0) {
            accept_client(&self, listener);
        }
    }
    for (size_t i = 0; i < self.pairs.count; i++) {
        close_pair(self.pairs.items[i]);
    }
    free(self.pairs.items);
    free(self.polls.items);
    free(self.addresses.items);
    return self.failure;
}
