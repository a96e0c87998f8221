#include "record/proxy.h"

#include "capture/writer.h"
#include "link/link.h"
#include "support/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { READ_SIZE = 65536 };

/* One end of a connection. It is not read again until what was read is passed on, so each side feels the
 * other's backlog. */
typedef struct {
    uv_tcp_t socket; /* its `data` is the pair */
    uv_write_t passing_on;
    char *backlog;
    bool ended;
} side;

typedef struct {
    recording_proxy *proxy;
    uint32_t connection;
    side client, relay;
    uv_connect_t connecting;
    int open_sockets;
} pair;

struct recording_proxy {
    uv_loop_t loop;
    uv_tcp_t listener;
    uv_timer_t interrupt_check;
    socket_address relay;
    bool maps_addresses, has_refused, is_relay_unreachable;
    FILE *capture;
    coproto_time began;
    int failure;
    uint32_t opened;
    LIST(struct in6_addr) addresses;
    char input[READ_SIZE];
};

static void note(const pair *of, event happened) {
    recording_proxy *self = of->proxy;
    happened.connection = of->connection;
    happened.time = clock_now() - self->began;
    capture_write_event(self->capture, &happened, NULL);
    if (fflush(self->capture) != 0 && self->failure == 0) {
        self->failure = errno;
        uv_stop(&self->loop);
    }
}

static uv_stream_t *stream_of(side *end) {
    return (uv_stream_t *)&end->socket;
}

static uv_os_sock_t socket_of(const side *end) {
    uv_os_fd_t descriptor;
    return uv_fileno((const uv_handle_t *)&end->socket, &descriptor) == 0 ? (uv_os_sock_t)descriptor
                                                                          : NO_SOCKET;
}

static side *opposite(const side *end) {
    pair *of = end->socket.data;
    return end == &of->client ? &of->relay : &of->client;
}

static bool is_closing(const pair *of) {
    return uv_is_closing((const uv_handle_t *)&of->client.socket);
}

static void on_closed(uv_handle_t *socket) {
    pair *of = socket->data;
    if (--of->open_sockets == 0) {
        free(of);
    }
}

static void close_pair(pair *ended, bool reset) {
    side *sides[] = {&ended->client, &ended->relay};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (!reset || uv_tcp_close_reset(&sides[i]->socket, on_closed) != 0) {
            uv_close((uv_handle_t *)&sides[i]->socket, on_closed);
        }
    }
}

static void read_from(side *from);

static void note_backlog(const side *from, event_kind kind) {
    const pair *of = from->socket.data;
    if (from == &of->relay) {
        note(of, (event){.kind = kind});
    }
}

/* A side that cannot be written to has ended. Reading it shows how, unless it has been read to its end. */
static void after_passing_on(side *from, bool failed) {
    if (failed && opposite(from)->ended) {
        close_pair(from->socket.data, true);
    } else {
        read_from(from);
    }
}

static void on_backlog_written(uv_write_t *request, int status) {
    side *from = request->data;
    free(from->backlog);
    if (!is_closing(from->socket.data)) {
        note_backlog(from, EVENT_RESUME);
        after_passing_on(from, status != 0);
    }
}

static void pass_on(side *from, char *bytes, size_t length) {
    uv_stream_t *to = stream_of(opposite(from));
    int status = uv_try_write(to, (uv_buf_t[]){uv_buf_init(bytes, (unsigned)length)}, 1);
    size_t written = status > 0 ? (size_t)status : 0;
    if (written == length) {
        return;
    }
    uv_read_stop(stream_of(from));
    if (status >= 0 || status == UV_EAGAIN) {
        from->backlog = memory_copy(bytes + written, length - written);
        from->passing_on.data = from;
        uv_buf_t rest = uv_buf_init(from->backlog, (unsigned)(length - written));
        if (uv_write(&from->passing_on, to, &rest, 1, on_backlog_written) == 0) {
            note_backlog(from, EVENT_STALL);
            return;
        }
        free(from->backlog);
    }
    after_passing_on(from, true);
}

/* libuv reports a reset that comes right behind some bytes as an orderly end. */
static bool has_unread_reset(const side *from) {
    return socket_take_failure(socket_of(from)) == UV_ECONNRESET;
}

static void pass_on_end(side *from, bool reset) {
    pair *of = from->socket.data;
    from->ended = true;
    note(of, (event){.kind = from == &of->client ? EVENT_CLIENT_CLOSE : EVENT_RELAY_CLOSE, .reset = reset});
    if (reset || opposite(from)->ended) {
        close_pair(of, reset);
    } else {
        socket_finish(socket_of(opposite(from)));
    }
}

static void lend_input(uv_handle_t *socket, size_t wanted, uv_buf_t *buffer) {
    (void)wanted;
    const pair *of = socket->data;
    *buffer = uv_buf_init(of->proxy->input, READ_SIZE);
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *buffer) {
    side *from = (side *)socket;
    pair *of = socket->data;
    if (count > 0) {
        note(of, (event){.kind = from == &of->client ? EVENT_SEND : EVENT_RECEIVE,
                         .bytes = buffer->base,
                         .length = (size_t)count});
        pass_on(from, buffer->base, (size_t)count);
    } else if (count < 0) {
        pass_on_end(from, count != UV_EOF || has_unread_reset(from));
    }
}

static void read_from(side *from) {
    uv_read_start(stream_of(from), lend_input, on_read);
}

static void on_connected(uv_connect_t *request, int status) {
    pair *of = request->data;
    if (is_closing(of)) {
        return;
    }
    bool is_unreachable = status != 0 && status != UV_ECONNRESET && status != UV_EPIPE;
    if (is_unreachable && !of->proxy->is_relay_unreachable) {
        fprintf(stderr, "relaycheck: cannot reach the relay (%s); clients are dropped until it is up\n",
                uv_strerror(status));
    }
    of->proxy->is_relay_unreachable = is_unreachable;
    if (status != 0) {
        pass_on_end(&of->relay, true);
    } else {
        read_from(&of->client);
        read_from(&of->relay);
    }
}

/* The relay limits connections by address. On loopback, each client address gets one of its own to stand for
 * it, so that the limit applies as it would without the proxy. */
static socket_address source_for(recording_proxy *self, const socket_address *client) {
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
    uint32_t host = (uint32_t)(0x7F800001 + (index / 254 % 0x7FFF << 8) + index % 254);
    return endpoint_ipv4(host, 0);
}

/* It leaves a descriptor free, so that the next client can be accepted and its refusal be seen. */
static int open_relay_socket(pair *of) {
    uv_os_sock_t opened = socket_open(of->proxy->relay.any.sa_family, SOCK_STREAM);
    uv_os_sock_t spare =
        opened != NO_SOCKET ? socket_open(of->proxy->relay.any.sa_family, SOCK_STREAM) : NO_SOCKET;
    int status = spare != NO_SOCKET ? uv_tcp_open(&of->relay.socket, opened) : socket_failure();
    socket_close(spare);
    if (status != 0) {
        socket_close(opened);
    }
    return status;
}

/* Names the address that the capture gives for the client. */
static int choose_source(pair *of, char name[INET6_ADDRSTRLEN]) {
    if (!of->proxy->maps_addresses) {
        return 0;
    }
    socket_address client = {0};
    /* It fails for a client that is already gone, as reading will show. */
    uv_tcp_getpeername(&of->client.socket, &client.any, &(int){sizeof client});
    getnameinfo(&client.any, sizeof client, name, INET6_ADDRSTRLEN, NULL, 0, NI_NUMERICHOST);
    socket_address source = source_for(of->proxy, &client);
    return uv_tcp_bind(&of->relay.socket, &source.any, 0);
}

static void say_refused(recording_proxy *self, int status) {
    if (!self->has_refused) {
        fprintf(stderr, "relaycheck: refusing new clients while there is no room for them (%s)\n",
                uv_strerror(status));
    }
    self->has_refused = true;
}

static pair *new_pair(recording_proxy *self) {
    pair *made = memory_new(sizeof *made);
    side *sides[] = {&made->client, &made->relay};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        uv_tcp_init(&self->loop, &sides[i]->socket);
        uv_tcp_nodelay(&sides[i]->socket, 1);
        sides[i]->socket.data = made;
        made->open_sockets++;
    }
    made->proxy = self;
    made->connecting.data = made;
    return made;
}

static void on_client(uv_stream_t *listener, int status) {
    recording_proxy *self = listener->loop->data;
    if (status != 0) {
        say_refused(self, status);
        return;
    }
    pair *added = new_pair(self);
    char name[INET6_ADDRSTRLEN] = "proxy";
    status = uv_accept(listener, stream_of(&added->client));
    status = status != 0 ? status : open_relay_socket(added);
    status = status != 0 ? status : choose_source(added, name);
    if (status != 0) {
        say_refused(self, status);
        close_pair(added, true);
        return;
    }
    added->connection = self->opened++;
    note(added, (event){.kind = EVENT_OPEN, .bytes = name, .length = strlen(name)});
    status = uv_tcp_connect(&added->connecting, &added->relay.socket, &self->relay.any, on_connected);
    if (status != 0) {
        on_connected(&added->connecting, status);
    }
}

int proxy_listen(const socket_address *own, const socket_address *relay, recording_proxy **made) {
    sockets_prepare();
    recording_proxy *self = memory_new(sizeof *self);
    self->relay = *relay;
    self->maps_addresses = endpoint_takes_any_source(relay);
    int status = uv_loop_init(&self->loop);
    if (status != 0) {
        free(self);
        return status;
    }
    self->loop.data = self;
    uv_timer_init(&self->loop, &self->interrupt_check);
    uv_tcp_init(&self->loop, &self->listener);
    status = uv_tcp_bind(&self->listener, &own->any, 0);
    status = status != 0 ? status : uv_listen((uv_stream_t *)&self->listener, SOMAXCONN, on_client);
    if (status != 0) {
        proxy_free(self);
        return status;
    }
    *made = self;
    return 0;
}

static void stop_if_interrupted(uv_timer_t *timer) {
    if (link_interrupted() != 0) {
        uv_stop(timer->loop);
    }
}

int proxy_run(recording_proxy *self, FILE *capture) {
    self->capture = capture;
    self->began = clock_now();
    capture_write_header(capture, &(capture_info){.epoch = clock_unix_time()});
    if (fflush(capture) != 0) {
        return errno;
    }
    uv_timer_start(&self->interrupt_check, stop_if_interrupted, 0, WAIT_SLICE / COPROTO_MILLISECOND);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    return self->failure;
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (uv_is_closing(handle)) {
        return;
    }
    if (handle->data != NULL) {
        close_pair(handle->data, false);
    } else {
        uv_close(handle, NULL);
    }
}

void proxy_free(recording_proxy *self) {
    uv_walk(&self->loop, close_handle, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    free(self->addresses.items);
    free(self);
}
