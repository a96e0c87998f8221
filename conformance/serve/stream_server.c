/* The reference relay over TCP. */
#include "serve/transports.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Closing a socket with unread input resets it, which can wipe out the goodbye. So a client whose session
 * has ended gets a FIN, and has this long to close its own side while its input is thrown away. */
#define LINGER_TIME (2 * COPROTO_SECOND)

typedef struct stream_server stream_server;

typedef struct {
    uv_tcp_t socket;
    uv_shutdown_t shutdown;
    stream_server *server;
    uint32_t id;
    text unsent;            /* what this turn of the loop has given it */
    coproto_time closes_at; /* COPROTO_NEVER while its session lasts */
    bool fin_queued, fin_sent, fin_received, broken;
} accepted_socket;

typedef struct {
    uv_write_t request;
    text bytes;
} client_write;

struct stream_server {
    relay_server base;
    uv_tcp_t listener;
    uv_timer_t timer;
    uv_check_t turn_end;
    unsigned open_handles; /* of those three */
    coproto_relay *relay;
    uint64_t started;
    LIST(accepted_socket *) clients;
    char input[65536];
};

static coproto_time server_now(const stream_server *server) {
    return (coproto_time)(uv_hrtime() - server->started);
}

static void on_relay_send(void *connection, const char *bytes, size_t length) {
    accepted_socket *peer = connection;
    text_add(&peer->unsent, bytes, length);
}

static void start_lingering(void *connection) {
    accepted_socket *peer = connection;
    if (peer->closes_at == COPROTO_NEVER) {
        peer->closes_at = server_now(peer->server) + LINGER_TIME;
    }
}

static void end_session(accepted_socket *peer) {
    coproto_relay_leave(peer->server->relay, peer->id, server_now(peer->server));
    start_lingering(peer);
}

static void lend_input_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    const accepted_socket *peer = socket->data;
    *buffer = uv_buf_init(peer->server->input, sizeof peer->server->input);
}

static void on_read(uv_stream_t *socket, ssize_t length, const uv_buf_t *buffer) {
    accepted_socket *peer = socket->data;
    stream_server *server = peer->server;
    if (length >= 0) {
        coproto_relay_receive(server->relay, peer->id, buffer->base, (size_t)length, server_now(server));
        return;
    }
    uv_read_stop(socket);
    peer->fin_received = true;
    peer->broken |= length != UV_EOF;
    end_session(peer);
}

/* A failed write needs no handling: the socket's reads fail too, after what the client had sent. */
static void on_written(uv_write_t *request, int status) {
    (void)status;
    client_write *written = request->data;
    text_free(&written->bytes);
    free(written);
}

static void write_unsent(accepted_socket *peer) {
    uv_stream_t *socket = (uv_stream_t *)&peer->socket;
    client_write *batch = memory_new(sizeof *batch);
    batch->request.data = batch;
    batch->bytes = peer->unsent;
    peer->unsent = (text){0};
    uv_buf_t buffer = uv_buf_init(batch->bytes.bytes, (unsigned)batch->bytes.length);
    int status = uv_write(&batch->request, socket, &buffer, 1, on_written);
    if (status != 0) {
        on_written(&batch->request, status);
    }
    peer->broken |= uv_stream_get_write_queue_size(socket) > SERVER_BACKLOG_LIMIT;
}

static void free_client(uv_handle_t *socket) {
    accepted_socket *peer = socket->data;
    text_free(&peer->unsent);
    free(peer);
}

static void finish_turn(stream_server *server);

static void on_fin_sent(uv_shutdown_t *request, int status) {
    (void)status;
    accepted_socket *peer = request->handle->data;
    peer->fin_sent = true;
    if (!uv_is_closing((uv_handle_t *)request->handle)) {
        finish_turn(peer->server);
    }
}

/* Returns false once the client is done with. */
static bool flush_client(accepted_socket *peer, coproto_time now) {
    if (peer->unsent.length > 0) {
        write_unsent(peer);
    }
    if (peer->closes_at != COPROTO_NEVER && !peer->fin_queued) {
        peer->fin_queued = true;
        peer->broken |= uv_shutdown(&peer->shutdown, (uv_stream_t *)&peer->socket, on_fin_sent) != 0;
    }
    return !peer->broken && !(peer->fin_sent && peer->fin_received) && now < peer->closes_at;
}

/* Returns whether any client was closed, which may have given the others more to be sent. */
static bool flush_clients(stream_server *server) {
    coproto_time now = server_now(server);
    size_t count = server->clients.count;
    server->clients.count = 0;
    for (size_t i = 0; i < count; i++) {
        accepted_socket *peer = server->clients.items[i];
        if (flush_client(peer, now)) {
            server->clients.items[server->clients.count++] = peer;
        } else {
            end_session(peer);
            uv_close((uv_handle_t *)&peer->socket, free_client);
        }
    }
    return server->clients.count < count;
}

static void on_timer(uv_timer_t *timer) {
    stream_server *server = timer->data;
    coproto_relay_expire(server->relay, server_now(server));
    finish_turn(server);
}

static void set_timer(stream_server *server) {
    coproto_time next = coproto_relay_deadline(server->relay);
    for (size_t i = 0; i < server->clients.count; i++) {
        coproto_time closes_at = server->clients.items[i]->closes_at;
        next = closes_at < next ? closes_at : next;
    }
    uv_timer_start(&server->timer, on_timer, timer_milliseconds(next - server_now(server)), 0);
}

static void finish_turn(stream_server *server) {
    while (flush_clients(server)) {
    }
    set_timer(server);
}

static void on_turn_end(uv_check_t *check) {
    finish_turn(check->data);
}

static coproto_address source_of(const accepted_socket *peer) {
    socket_address name = {.v6 = {0}};
    int length = sizeof name;
    uv_tcp_getpeername(&peer->socket, &name.any, &length);
    coproto_address source = {{0}};
    if (name.any.sa_family == AF_INET6) {
        memcpy(source.bytes, &name.v6.sin6_addr, sizeof name.v6.sin6_addr);
    } else {
        memcpy(source.bytes, &name.v4.sin_addr, sizeof name.v4.sin_addr);
    }
    return source;
}

static void on_connection(uv_stream_t *listener, int status) {
    if (status != 0) {
        return;
    }
    stream_server *server = listener->data;
    accepted_socket *peer = memory_new(sizeof *peer);
    *peer = (accepted_socket){.socket.data = peer, .server = server, .closes_at = COPROTO_NEVER};
    uv_stream_t *socket = (uv_stream_t *)&peer->socket;
    uv_tcp_init(listener->loop, &peer->socket);
    if (uv_accept(listener, socket) != 0 || uv_read_start(socket, lend_input_buffer, on_read) != 0) {
        uv_close((uv_handle_t *)socket, free_client);
        return;
    }
    uv_tcp_nodelay(&peer->socket, 1);
    LIST_ADD(server->clients, peer);
    peer->id = coproto_relay_open(server->relay, source_of(peer), peer, server_now(server));
}

static void on_handle_closed(uv_handle_t *handle) {
    stream_server *server = handle->data;
    if (--server->open_handles == 0) {
        free(server->clients.items);
        free(server);
    }
}

static void stop(relay_server *base) {
    stream_server *server = (stream_server *)base;
    coproto_relay_free(server->relay);
    for (size_t i = 0; i < server->clients.count; i++) {
        uv_close((uv_handle_t *)&server->clients.items[i]->socket, free_client);
    }
    uv_close((uv_handle_t *)&server->listener, on_handle_closed);
    uv_close((uv_handle_t *)&server->timer, on_handle_closed);
    uv_close((uv_handle_t *)&server->turn_end, on_handle_closed);
}

relay_server *stream_server_start(uv_loop_t *loop, const socket_address *address, coproto_relay_config config,
                                  text *cause) {
    stream_server *server = memory_new(sizeof *server);
    config.send = on_relay_send;
    config.close = start_lingering;
    server->relay = coproto_relay_new(&config);
    memory_require(server->relay != NULL);
    server->started = uv_hrtime();
    uv_tcp_init(loop, &server->listener);
    uv_timer_init(loop, &server->timer);
    uv_check_init(loop, &server->turn_end);
    server->listener.data = server->timer.data = server->turn_end.data = server;
    server->open_handles = 3;
    int status = uv_tcp_bind(&server->listener, &address->any, 0);
    if (status == 0) {
        status = uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
    }
    if (status != 0) {
        text_add_string(cause, uv_strerror(status));
        stop(&server->base);
        return NULL;
    }
    uv_check_start(&server->turn_end, on_turn_end);
    socket_address name = {.v6 = {0}};
    uv_tcp_getsockname(&server->listener, &name.any, &(int){sizeof name});
    server->base = (relay_server){ntohs(*socket_port(&name)), stop};
    return &server->base;
}
