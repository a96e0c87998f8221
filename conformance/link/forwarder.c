#include "link/forwarder.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The first bytes of the library's two datagrams that end a connection. They are not encrypted. */
enum { CONNECTION_CLOSED = 36, NO_CONNECTION = 37 };
enum { LONGEST_DATAGRAM = 2048, RECEIVE_BUFFER = 1 << 20, REPEAT_MILLISECONDS = 250 };

/* One of the two sockets, and the last datagram that came in through the other. */
typedef struct {
    uv_udp_t socket;
    size_t length;
    char datagram[LONGEST_DATAGRAM];
} way_out;

struct forwarder {
    way_out to_library, to_relay;
    uv_timer_t repeats;
    bool is_closing;
    unsigned open_handles;
    socket_address library; /* known from its first datagram */
    forwarder_listener *listener;
    void *user;
    char incoming[LONGEST_DATAGRAM];
};

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    forwarder *self = socket->data;
    *buffer = uv_buf_init(self->incoming, sizeof self->incoming);
}

/* A datagram that cannot be sent is lost, as on any network. */
static void send_last(forwarder *self, way_out *way) {
    uv_buf_t buffer = uv_buf_init(way->datagram, (unsigned)way->length);
    bool is_to_relay = way == &self->to_relay;
    if (way->length > 0 &&
        uv_udp_try_send(&way->socket, &buffer, 1, is_to_relay ? NULL : &self->library.any) ==
            UV_ECONNREFUSED &&
        is_to_relay) {
        self->listener(self->user, RELAY_END_REFUSED);
    }
}

static void pass_on(forwarder *self, way_out *way, ssize_t length) {
    way->length = (size_t)length;
    memcpy(way->datagram, self->incoming, way->length);
    send_last(self, way);
}

static bool relay_has_ended(const forwarder *self) {
    return self->to_library.datagram[0] == CONNECTION_CLOSED || self->to_library.datagram[0] == NO_CONNECTION;
}

/* An end that is still open drops the duplicate, and one that has closed says so again. The library gets none
 * unless a close is under way, since that would make up for its simulated loss. */
static void repeat_last(uv_timer_t *timer) {
    forwarder *self = timer->data;
    if (self->is_closing || relay_has_ended(self)) {
        send_last(self, &self->to_library);
    }
    send_last(self, &self->to_relay);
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
    if (sender->sin_port == self->library.v4.sin_port) {
        pass_on(self, &self->to_relay, length);
    }
}

static void on_relay_datagram(uv_udp_t *socket, ssize_t length, const uv_buf_t *buffer,
                              const struct sockaddr *from, unsigned flags) {
    (void)buffer;
    (void)from;
    (void)flags;
    forwarder *self = socket->data;
    if (length == UV_ECONNREFUSED) {
        self->listener(self->user, RELAY_END_REFUSED);
    } else if (length > 0) {
        pass_on(self, &self->to_library, length);
        self->listener(self->user, relay_has_ended(self) ? RELAY_END_CLOSED : RELAY_END_OPEN);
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
    uv_udp_init(loop, &self->to_library.socket);
    uv_udp_init(loop, &self->to_relay.socket);
    uv_timer_init(loop, &self->repeats);
    self->to_library.socket.data = self->to_relay.socket.data = self->repeats.data = self;
    self->open_handles = 3;
    self->listener = listener;
    self->user = user;
    socket_address local = endpoint_local(0);
    socket_address own = endpoint_ipv4(source, 0);
    require_socket(uv_udp_bind(&self->to_library.socket, &local.any, 0));
    require_socket(uv_udp_getsockname(&self->to_library.socket, &local.any, &(int){sizeof local}));
    require_socket(source != 0 ? uv_udp_bind(&self->to_relay.socket, &own.any, 0) : 0);
    require_socket(uv_udp_connect(&self->to_relay.socket, &relay->any));
    start_reading(&self->to_library.socket, on_library_datagram);
    start_reading(&self->to_relay.socket, on_relay_datagram);
    uv_timer_start(&self->repeats, repeat_last, REPEAT_MILLISECONDS, REPEAT_MILLISECONDS);
    *port = ntohs(local.v4.sin_port);
    return self;
}

void forwarder_note_closing(forwarder *self) {
    self->is_closing = true;
}

void forwarder_note_end(forwarder *self) {
    uv_timer_stop(&self->repeats);
}

static void on_closed(uv_handle_t *socket) {
    forwarder *self = socket->data;
    if (--self->open_handles == 0) {
        free(self);
    }
}

void forwarder_close(forwarder *self) {
    uv_close((uv_handle_t *)&self->repeats, on_closed);
    uv_close((uv_handle_t *)&self->to_library.socket, on_closed);
    uv_close((uv_handle_t *)&self->to_relay.socket, on_closed);
}
