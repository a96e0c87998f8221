#include "link/connection.h"

#include "link/clock.h"

#include <stdlib.h>
#include <string.h>

/* A connection that takes longer is finished in the background. */
#define CONNECT_WAIT (20 * COPROTO_MILLISECOND)

/* A buffer below the window that was already offered makes the system drop segments, and their
 * retransmission would hold the relay's packets up for seconds after the client reads again. */
enum { STALLED_BUFFER = 48 * 1024, READING_BUFFER = 1024 * 1024, READ_SIZE = 65536 };

struct tcp_connection {
    uv_poll_t watcher;
    relay_link *link;
    uint32_t number;
    uv_os_sock_t socket; /* NO_SOCKET once closed */
    int watched;         /* uv_poll events */
    text queue;
    size_t queue_sent;
    bool connecting, fin_due, unwritable;
    bool was_reset; /* as a write found out; reads then see only an end */
    bool released, watcher_closed;
};

static void on_ready(uv_poll_t *watcher, int status, int events);

static const link_connection *state_of(const tcp_connection *connection) {
    return &connection->link->connections.items[connection->number];
}

static void watch(tcp_connection *connection) {
    bool writing = connection->connecting || connection->queue.length > 0;
    int wanted = (link_readable(state_of(connection)) > 0 ? UV_READABLE : 0) | (writing ? UV_WRITABLE : 0);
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
    size_t readable = link_readable(state_of(connection));
    ssize_t length =
        socket_receive(connection->socket, input, readable < sizeof input ? readable : sizeof input);
    if (length > 0) {
        /* A delayed acknowledgement would cost a relay that uses Nagle's algorithm 40 ms a packet. */
        socket_acknowledge_now(connection->socket);
        link_report_bytes(connection->link, connection->number, input, (size_t)length);
    } else if (length != UV_EAGAIN) {
        close_socket(connection, socket_close);
        link_report_close(connection->link, connection->number, length < 0 || connection->was_reset);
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
    if ((events & UV_READABLE) && link_readable(state_of(connection)) > 0) {
        read_once(connection);
    }
    if (connection->socket != NO_SOCKET) {
        watch(connection);
    }
}

tcp_connection *connection_open(relay_link *link, uint32_t number, uv_loop_t *loop,
                                const socket_address *relay, uint32_t source) {
    tcp_connection *connection = memory_new(sizeof *connection);
    connection->link = link;
    connection->number = number;
    int failure;
    connection->socket = endpoint_dial(relay, source, state_of(connection)->has_small_buffer, &failure);
    connection->was_reset = failure != 0;
    connection->connecting =
        !socket_await(connection->socket, UV_WRITABLE, clock_now() + CONNECT_WAIT) ||
        getpeername(connection->socket, &(socket_address){0}.any, &(socklen_t){sizeof(socket_address)}) != 0;
    memory_require(uv_poll_init_socket(loop, &connection->watcher, connection->socket) == 0);
    connection->watcher.data = connection;
    watch(connection);
    return connection;
}

void connection_send(tcp_connection *connection, const char *bytes, size_t length) {
    size_t written = connection->queue.length == 0 ? write_some(connection, bytes, length) : 0;
    if (written < length) {
        text_add(&connection->queue, bytes + written, length - written);
        watch(connection);
    }
}

void connection_finish(tcp_connection *connection) {
    connection->fin_due = true;
    flush(connection);
    watch(connection);
}

void connection_reset(tcp_connection *connection) {
    close_socket(connection, socket_reset);
}

void connection_reading_changed(tcp_connection *connection) {
    const link_connection *state = state_of(connection);
    if (!state->has_small_buffer) {
        socket_set_option(connection->socket, SOL_SOCKET, SO_RCVBUF,
                          state->stalled ? STALLED_BUFFER : READING_BUFFER);
    }
    watch(connection);
}

void connection_release(tcp_connection *connection) {
    if (connection->socket != NO_SOCKET) {
        connection_reset(connection);
    }
    connection->released = true;
    free_if_unused(connection);
}
