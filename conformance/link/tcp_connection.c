/* It uses the socket directly, since a libuv stream hides whether a close was a reset, and when a write
 * really happens. */
#include "link/connection.h"
#include "support/clock.h"

#include <stdlib.h>
#include <string.h>

/* A connection that takes longer is finished in the background. */
#define CONNECT_WAIT (20 * COPROTO_MILLISECOND)

/* A buffer below the window that was already offered makes the system drop segments, and their
 * retransmission would hold the relay's packets up for seconds after the client reads again. */
enum { STALLED_BUFFER = 48 * 1024, READING_BUFFER = 1024 * 1024, READ_SIZE = 65536 };

typedef struct {
    client_connection base;
    uv_poll_t watcher;
    uv_os_sock_t socket; /* NO_SOCKET once closed */
    int watched;         /* uv_poll events */
    text queue;
    size_t queue_sent;
    bool connecting, fin_due, unwritable;
    bool was_reset; /* as a write found out; reads then see only an end */
    bool released, watcher_closed;
} tcp_connection;

static void on_ready(uv_poll_t *watcher, int status, int events);

static void watch(tcp_connection *connection) {
    bool writing = connection->connecting || connection->queue.length > 0;
    int wanted = (link_readable(connection_state(&connection->base)) > 0 ? UV_READABLE : 0) |
                 (writing ? UV_WRITABLE : 0);
    if (wanted != connection->watched) {
        connection->watched = wanted;
        uv_poll_start(&connection->watcher, wanted, on_ready);
    }
}

static void free_if_unused(tcp_connection *connection) {
    if (connection->released && connection->watcher_closed) {
        text_free(&connection->queue);
        free(connection);
    }
}

static void on_watcher_closed(uv_handle_t *watcher) {
    tcp_connection *connection = watcher->data;
    connection->watcher_closed = true;
    free_if_unused(connection);
}

/* The watcher goes first, because libuv knows it by a descriptor that is about to be reused. */
static void close_socket(tcp_connection *connection, void (*closer)(uv_os_sock_t socket)) {
    uv_close((uv_handle_t *)&connection->watcher, on_watcher_closed);
    closer(connection->socket);
    connection->socket = NO_SOCKET;
}

/* Returns how many bytes are done with. After an error that is all of them, and reading goes on. */
static size_t write_some(tcp_connection *connection, const char *bytes, size_t length) {
    if (connection->unwritable) {
        return length;
    }
    ssize_t written = socket_send(connection->socket, bytes, length);
    if (written >= 0) {
        return (size_t)written;
    }
    if (written == UV_EAGAIN) {
        return 0;
    }
    connection->unwritable = true;
    connection->was_reset |= written != UV_EPIPE;
    return length;
}

static void flush(tcp_connection *connection) {
    text *queue = &connection->queue;
    if (queue->length > 0) {
        size_t sent = connection->queue_sent;
        connection->queue_sent += write_some(connection, queue->bytes + sent, queue->length - sent);
    }
    if (connection->queue_sent < queue->length) {
        return;
    }
    text_free(queue);
    connection->queue_sent = 0;
    if (connection->fin_due && !connection->connecting) {
        connection->fin_due = false;
        socket_finish(connection->socket);
    }
}

/* One read to a turn of the loop, so that endless input cannot hold a wait up. */
static void read_once(tcp_connection *connection) {
    char input[READ_SIZE];
    size_t readable = link_readable(connection_state(&connection->base));
    ssize_t length =
        socket_receive(connection->socket, input, readable < sizeof input ? readable : sizeof input);
    if (length > 0) {
        /* A delayed acknowledgement would cost a relay that uses Nagle's algorithm 40 ms a packet. */
        socket_acknowledge_now(connection->socket);
        link_report_bytes(connection->base.link, connection->base.number, input, (size_t)length);
    } else if (length != UV_EAGAIN) {
        close_socket(connection, socket_close);
        link_report_close(connection->base.link, connection->base.number,
                          length < 0 || connection->was_reset);
    }
}

static void on_ready(uv_poll_t *watcher, int status, int events) {
    tcp_connection *connection = watcher->data;
    if (status < 0) { /* libuv has stopped watching; the calls below find out what happened */
        connection->watched = 0;
        events = UV_READABLE | UV_WRITABLE;
    }
    if (events & UV_WRITABLE) {
        events |= connection->connecting ? UV_READABLE : 0; /* a read shows whether that has failed */
        connection->connecting = false;
        flush(connection);
    }
    if ((events & UV_READABLE) && link_readable(connection_state(&connection->base)) > 0) {
        read_once(connection);
    }
    if (connection->socket != NO_SOCKET) {
        watch(connection);
    }
}

static void send_bytes(client_connection *base, const char *bytes, size_t length, coproto_delivery delivery) {
    (void)delivery;
    tcp_connection *connection = (tcp_connection *)base;
    size_t written = connection->queue.length == 0 ? write_some(connection, bytes, length) : 0;
    if (written < length) {
        text_add(&connection->queue, bytes + written, length - written);
        watch(connection);
    }
}

static void close_connection(client_connection *base, bool reset) {
    tcp_connection *connection = (tcp_connection *)base;
    if (reset) {
        close_socket(connection, socket_reset);
        return;
    }
    connection->fin_due = true;
    flush(connection);
    watch(connection);
}

static void reading_changed(client_connection *base) {
    tcp_connection *connection = (tcp_connection *)base;
    const link_connection *state = connection_state(base);
    if (!state->has_small_buffer) {
        socket_set_option(connection->socket, SOL_SOCKET, SO_RCVBUF,
                          state->stalled ? STALLED_BUFFER : READING_BUFFER);
    }
    watch(connection);
}

static void release(client_connection *base) {
    tcp_connection *connection = (tcp_connection *)base;
    if (connection->socket != NO_SOCKET) {
        close_socket(connection, socket_reset);
    }
    connection->released = true;
    free_if_unused(connection);
}

client_connection *tcp_connection_open(connection_request asked) {
    static const connection_calls CALLS = {send_bytes, close_connection, reading_changed, NULL, release};
    tcp_connection *connection = memory_new(sizeof *connection);
    connection->base = (client_connection){&CALLS, asked.link, asked.number};
    int failure;
    connection->socket = endpoint_dial(asked.relay, asked.source,
                                       connection_state(&connection->base)->has_small_buffer, &failure);
    connection->was_reset = failure != 0;
    connection->connecting =
        !socket_await(connection->socket, UV_WRITABLE, clock_now() + CONNECT_WAIT) ||
        getpeername(connection->socket, &(socket_address){0}.any, &(socklen_t){sizeof(socket_address)}) != 0;
    memory_require(uv_poll_init_socket(asked.loop, &connection->watcher, connection->socket) == 0);
    connection->watcher.data = connection;
    watch(connection);
    return &connection->base;
}
