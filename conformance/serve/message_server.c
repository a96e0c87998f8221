/* The reference relay over GameNetworkingSockets. */
#include "gns/gns.h"
#include "serve/transports.h"
#include "support/clock.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* A free port may be taken before the library binds it. */
enum { PORT_TRIES = 5 };

typedef struct message_server message_server;

typedef struct {
    message_server *server;
    gns_socket *socket;
    uint32_t id;
    enum { IS_SERVED, IS_DISMISSED, IS_GONE } standing;
} accepted_connection;

struct message_server {
    relay_server base;
    const gns_library *gns;
    gns_socket *listener;
    uv_async_t news;
    uv_timer_t timer;
    unsigned open_handles; /* of those two */
    coproto_relay *relay;
    coproto_time started;
    LIST(accepted_connection *) clients;
};

static coproto_time server_now(const message_server *server) {
    return clock_now() - server->started;
}

/* A client whose backlog leaves no room for a reliable message is dropped (O-21). */
static void on_relay_send(void *connection, const char *bytes, size_t length, coproto_delivery delivery) {
    accepted_connection *peer = connection;
    if (peer->standing == IS_SERVED && !peer->server->gns->send(peer->socket, bytes, length, delivery) &&
        delivery == COPROTO_RELIABLE && peer->server->gns->progress(peer->socket) != GNS_ENDED) {
        peer->standing = IS_GONE;
    }
}

static void on_relay_close(void *connection) {
    accepted_connection *peer = connection;
    peer->standing = peer->standing == IS_SERVED ? IS_DISMISSED : peer->standing;
}

static void accept_all(message_server *server) {
    coproto_address source;
    for (gns_socket *socket; (socket = server->gns->accept(server->listener, &source)) != NULL;) {
        accepted_connection *peer = memory_new(sizeof *peer);
        *peer = (accepted_connection){.server = server, .socket = socket};
        LIST_ADD(server->clients, peer);
        peer->id = coproto_relay_open(server->relay, source, peer, server_now(server));
    }
}

static void read_all(accepted_connection *peer) {
    message_server *server = peer->server;
    gns_message message;
    for (gns_input input; peer->standing == IS_SERVED &&
                          (input = server->gns->receive(peer->socket, &message)) != GNS_NOTHING;) {
        if (input == GNS_MESSAGE) {
            coproto_relay_receive(server->relay, peer->id, message.bytes, message.length, server_now(server));
        } else {
            peer->standing = IS_GONE;
        }
    }
}

/* Returns whether there were any, since the news of a leave can end another client. */
static bool close_ended(message_server *server) {
    size_t count = server->clients.count;
    server->clients.count = 0;
    for (size_t i = 0; i < count; i++) {
        accepted_connection *peer = server->clients.items[i];
        if (peer->standing == IS_SERVED) {
            server->clients.items[server->clients.count++] = peer;
        } else {
            coproto_relay_leave(server->relay, peer->id, server_now(server));
            server->gns->close(peer->socket, peer->standing == IS_DISMISSED);
            free(peer);
        }
    }
    return server->clients.count < count;
}

static void on_timer(uv_timer_t *timer);

static void finish_turn(message_server *server) {
    while (close_ended(server)) {
    }
    coproto_time left = coproto_relay_deadline(server->relay) - server_now(server);
    uv_timer_start(&server->timer, on_timer, timer_milliseconds(left), 0);
}

static void on_timer(uv_timer_t *timer) {
    message_server *server = timer->data;
    coproto_relay_expire(server->relay, server_now(server));
    finish_turn(server);
}

static void on_news(uv_async_t *news) {
    message_server *server = news->data;
    accept_all(server);
    for (size_t i = 0; i < server->clients.count; i++) {
        read_all(server->clients.items[i]);
    }
    finish_turn(server);
}

static void wake(void *news) {
    uv_async_send(news);
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

/* The library cannot have the system choose a port, and does not say why it cannot bind one. */
static int try_port(uv_loop_t *loop, socket_address *address) {
    uv_udp_t *trial = memory_new(sizeof *trial);
    uv_udp_init(loop, trial);
    int status = uv_udp_bind(trial, &address->any, 0);
    uv_udp_getsockname(trial, &address->any, &(int){sizeof *address});
    uv_close((uv_handle_t *)trial, free_handle);
    return status;
}

static int listen_at(message_server *server, uv_loop_t *loop, socket_address address) {
    coproto_address host;
    memcpy(host.bytes, socket_as_ipv6(&address).sin6_addr.s6_addr, sizeof host.bytes);
    int status = try_port(loop, &address);
    server->base.port = ntohs(*socket_port(&address));
    server->listener =
        status == 0 ? server->gns->listen(host, server->base.port, (gns_waker){wake, &server->news}) : NULL;
    return status == 0 && server->listener == NULL ? UV_EADDRINUSE : status;
}

static void on_handle_closed(uv_handle_t *handle) {
    message_server *server = handle->data;
    if (--server->open_handles == 0) {
        free(server->clients.items);
        free(server);
    }
}

static void stop(relay_server *base) {
    message_server *server = (message_server *)base;
    coproto_relay_free(server->relay);
    for (size_t i = 0; i < server->clients.count; i++) {
        server->gns->close(server->clients.items[i]->socket, false);
        free(server->clients.items[i]);
    }
    if (server->listener != NULL) {
        server->gns->close(server->listener, false);
    }
    uv_close((uv_handle_t *)&server->news, on_handle_closed);
    uv_close((uv_handle_t *)&server->timer, on_handle_closed);
}

relay_server *message_server_start(uv_loop_t *loop, const socket_address *address,
                                   coproto_relay_config config, text *cause) {
    char unavailable[GNS_ERROR_SIZE];
    const gns_library *gns = gns_open(unavailable);
    if (gns == NULL) {
        text_add_string(cause, unavailable);
        return NULL;
    }
    config.close = on_relay_close;
    message_server *server = memory_new(sizeof *server);
    *server = (message_server){.base.stop = stop,
                               .gns = gns,
                               .news.data = server,
                               .timer.data = server,
                               .open_handles = 2,
                               .relay = coproto_relay_new_for_messages(&config, on_relay_send),
                               .started = clock_now()};
    memory_require(server->relay != NULL && uv_async_init(loop, &server->news, on_news) == 0);
    uv_timer_init(loop, &server->timer);
    int status = UV_EADDRINUSE;
    for (int tries = 0; status == UV_EADDRINUSE && tries < PORT_TRIES; tries++) {
        status = listen_at(server, loop, *address);
    }
    if (status != 0) {
        text_add_string(cause, uv_strerror(status));
        stop(&server->base);
        return NULL;
    }
    return &server->base;
}
