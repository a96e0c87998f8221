#include "link/forwarder.h"

#include "support/memory.h"

#include <stdlib.h>

/* The first bytes of the library's two datagrams that end a connection. They are not encrypted. */
enum { CONNECTION_CLOSED = 36, NO_CONNECTION = 37 };
enum { LONGEST_DATAGRAM = 2048, RECEIVE_BUFFER = 1 << 20 };

struct forwarder {
    uv_udp_t inner, outer; /* toward the library, and toward the relay */
    unsigned open_handles;
    socket_address library; /* known from its first datagram */
    forwarder_listener *listener;
    void *user;
    char datagram[LONGEST_DATAGRAM];
};

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    forwarder *self = socket->data;
    *buffer = uv_buf_init(self->datagram, sizeof self->datagram);
}

/* A datagram that cannot be sent is lost, as on any network. */
static int pass_on(forwarder *self, uv_udp_t *socket, ssize_t length, const struct sockaddr *to) {
    uv_buf_t buffer = uv_buf_init(self->datagram, (unsigned)length);
    return uv_udp_try_send(socket, &buffer, 1, to);
}

static void on_library_datagram(uv_udp_t *socket, ssize_t length, const uv_buf_t *buffer,
                                const struct sockaddr *from, unsigned flags) {
    (void)buffer;
    (void)flags;
    forwarder *self = socket->data;
    if (length <= 0) {
        return;
    }
    const struct sockaddr_in *sender = (const struct sockaddr_in *)(const void *)from;
    self->library.v4 = self->library.v4.sin_port == 0 ? *sender : self->library.v4;
    if (sender->sin_port == self->library.v4.sin_port &&
        pass_on(self, &self->outer, length, NULL) == UV_ECONNREFUSED) {
        self->listener(self->user, RELAY_END_REFUSED);
    }
}

static void on_relay_datagram(uv_udp_t *socket, ssize_t length, const uv_buf_t *buffer,
                              const struct sockaddr *from, unsigned flags) {
    (void)from;
    (void)flags;
    forwarder *self = socket->data;
    if (length == UV_ECONNREFUSED) {
        self->listener(self->user, RELAY_END_REFUSED);
    } else if (length > 0) {
        bool ends = buffer->base[0] == CONNECTION_CLOSED || buffer->base[0] == NO_CONNECTION;
        pass_on(self, &self->inner, length, &self->library.any);
        self->listener(self->user, ends ? RELAY_END_CLOSED : RELAY_END_OPEN);
    }
}

static void require_socket(int status) {
    if (status != 0) {
        endpoint_give_up(status);
    }
}

static void start_reading(uv_udp_t *socket, uv_udp_recv_cb on_datagram) {
    uv_recv_buffer_size((uv_handle_t *)socket, &(int){RECEIVE_BUFFER});
    require_socket(uv_udp_recv_start(socket, lend_buffer, on_datagram));
}

forwarder *forwarder_open(uv_loop_t *loop, const socket_address *relay, uint32_t source,
                          forwarder_listener *listener, void *user, uint16_t *port) {
    forwarder *self = memory_new(sizeof *self);
    uv_udp_init(loop, &self->inner);
    uv_udp_init(loop, &self->outer);
    self->inner.data = self->outer.data = self;
    self->open_handles = 2;
    self->listener = listener;
    self->user = user;
    socket_address local = endpoint_local(0);
    socket_address own = endpoint_ipv4(source, 0);
    require_socket(uv_udp_bind(&self->inner, &local.any, 0));
    require_socket(uv_udp_getsockname(&self->inner, &local.any, &(int){sizeof local}));
    require_socket(source != 0 ? uv_udp_bind(&self->outer, &own.any, 0) : 0);
    require_socket(uv_udp_connect(&self->outer, &relay->any));
    start_reading(&self->inner, on_library_datagram);
    start_reading(&self->outer, on_relay_datagram);
    *port = ntohs(local.v4.sin_port);
    return self;
}

static void on_closed(uv_handle_t *socket) {
    forwarder *self = socket->data;
    if (--self->open_handles == 0) {
        free(self);
    }
}

void forwarder_close(forwarder *self) {
    uv_close((uv_handle_t *)&self->inner, on_closed);
    uv_close((uv_handle_t *)&self->outer, on_closed);
}
