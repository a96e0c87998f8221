/* A connection of GameNetworkingSockets. The library delivers nothing to one that lingers, and cannot close
 * one cleanly before it is open. So a close waits here, until that is over and all is acknowledged. */
#include "link/connection.h"
#include "link/forwarder.h"

#include <stdlib.h>

/* The library gives no notice of an acknowledgement. */
enum { LOOK_MILLISECONDS = 2 };

typedef struct {
    client_connection base;
    const gns_library *gns;
    gns_socket *socket; /* NULL once closed */
    forwarder *datagrams;
    uv_async_t news;
    uv_timer_t timer;
    unsigned open_handles; /* of those two */
    enum { STAYS_OPEN, CLOSES_WHEN_ACKNOWLEDGED, CLOSES_WHEN_OPEN } plan;
    coproto_time waits_since; /* for the handshake, or for the relay to confirm the close; else NEVER */
} gns_connection;

static void note_arrival(gns_connection *self) {
    if (self->waits_since != COPROTO_NEVER) {
        link_note_transit(self->base.link, link_now(self->base.link) - self->waits_since);
        self->waits_since = COPROTO_NEVER;
    }
}

static void close_socket(gns_connection *self) {
    if (self->socket != NULL) {
        self->gns->close(self->socket, false);
        self->socket = NULL;
        uv_timer_stop(&self->timer);
    }
}

/* The forwarder stays, for the library's answer to the relay's close. */
static void end(gns_connection *self, bool reset) {
    close_socket(self);
    forwarder_note_end(self->datagrams);
    note_arrival(self);
    if (!connection_state(&self->base)->over) {
        link_report_close(self->base.link, self->base.number, reset);
    }
}

static void read_messages(gns_connection *self) {
    gns_message message;
    for (gns_input input; self->socket != NULL && link_readable(connection_state(&self->base)) > 0 &&
                          (input = self->gns->receive(self->socket, &message)) != GNS_NOTHING;) {
        if (input == GNS_MESSAGE) {
            link_report_message(self->base.link, self->base.number, message.bytes, message.length,
                                message.delivery);
        } else {
            end(self, input == GNS_TIMED_OUT);
        }
    }
}

static void look(gns_connection *self) {
    read_messages(self);
    if (self->socket == NULL || (self->plan == STAYS_OPEN && self->waits_since == COPROTO_NEVER)) {
        return;
    }
    gns_progress progress = self->gns->progress(self->socket);
    if (progress != GNS_CONNECTING) {
        note_arrival(self);
    }
    if (self->plan != STAYS_OPEN && progress == GNS_ENDED) {
        end(self, false);
    } else if ((self->plan == CLOSES_WHEN_ACKNOWLEDGED && progress == GNS_ALL_ACKNOWLEDGED) ||
               (self->plan == CLOSES_WHEN_OPEN && progress != GNS_CONNECTING)) {
        close_socket(self);
        forwarder_note_closing(self->datagrams);
        self->waits_since = link_now(self->base.link);
    }
}

static void on_news(uv_async_t *news) {
    look(news->data);
}

static void on_timer(uv_timer_t *timer) {
    look(timer->data);
}

static void wake(void *news) {
    uv_async_send(news);
}

static void on_relay_datagram(void *user, relay_end shown) {
    gns_connection *self = user;
    if (shown == RELAY_END_REFUSED) {
        read_messages(self);
        end(self, true);
    } else if (shown == RELAY_END_CLOSED && self->socket == NULL) {
        end(self, false);
    } else if (connection_state(&self->base)->stalled) {
        read_messages(self);
    }
}

static void send_message(client_connection *base, const char *bytes, size_t length,
                         coproto_delivery delivery) {
    gns_connection *self = (gns_connection *)base;
    self->gns->send(self->socket, bytes, length, delivery);
}

static void close_connection(client_connection *base, bool reset) {
    gns_connection *self = (gns_connection *)base;
    self->plan = reset ? CLOSES_WHEN_OPEN : CLOSES_WHEN_ACKNOWLEDGED;
    /* The library drops a datagram that it has no room for, and so the acknowledgements in it. */
    self->gns->set_reading(self->socket, true);
    uv_timer_start(&self->timer, on_timer, 0, LOOK_MILLISECONDS);
}

static void reading_changed(client_connection *base) {
    gns_connection *self = (gns_connection *)base;
    if (self->socket != NULL) {
        self->gns->set_reading(self->socket, !connection_state(base)->stalled || self->plan != STAYS_OPEN);
        wake(&self->news);
    }
}

static bool is_in_transit(client_connection *base) {
    gns_connection *self = (gns_connection *)base;
    if (self->socket == NULL) {
        return self->waits_since != COPROTO_NEVER;
    }
    gns_progress progress = self->gns->progress(self->socket);
    return self->plan != STAYS_OPEN || progress == GNS_CONNECTING ||
           (progress == GNS_SENDING && !connection_state(base)->stalled);
}

static void on_handle_closed(uv_handle_t *handle) {
    gns_connection *self = handle->data;
    if (--self->open_handles == 0) {
        free(self);
    }
}

static void release(client_connection *base) {
    gns_connection *self = (gns_connection *)base;
    close_socket(self);
    forwarder_close(self->datagrams);
    uv_close((uv_handle_t *)&self->news, on_handle_closed);
    uv_close((uv_handle_t *)&self->timer, on_handle_closed);
}

client_connection *gns_connection_open(connection_request asked, const gns_library *gns) {
    static const connection_calls CALLS = {send_message, close_connection, reading_changed, is_in_transit,
                                           release};
    gns_connection *self = memory_new(sizeof *self);
    *self = (gns_connection){.base = {&CALLS, asked.link, asked.number},
                             .gns = gns,
                             .news.data = self,
                             .timer.data = self,
                             .open_handles = 2,
                             .waits_since = link_now(asked.link)};
    memory_require(uv_async_init(asked.loop, &self->news, on_news) == 0);
    uv_timer_init(asked.loop, &self->timer);
    uint16_t port;
    self->datagrams = forwarder_open(asked.loop, asked.relay, asked.source, on_relay_datagram, self, &port);
    self->socket =
        gns->connect(port, connection_state(&self->base)->has_small_buffer, (gns_waker){wake, &self->news});
    if (self->socket == NULL) {
        endpoint_give_up(UV_EMFILE);
    }
    return &self->base;
}
