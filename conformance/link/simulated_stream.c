/* A simulated link of streams, on which bytes take no time. */
#include "link/simulation.h"
#include "serve/server.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t id;
    text unread;
    bool closed; /* by the relay, behind what is unread */
    bool reset;
} pipe_end;

typedef struct {
    simulation world;
    LIST(pipe_end *) ends;
} simulated_link;

static simulated_link *stream_link_of(relay_link *link) {
    return (simulated_link *)link;
}

static void on_relay_send(void *connection, const char *bytes, size_t length) {
    pipe_end *end = connection;
    text_add(&end->unread, bytes, length);
}

static void on_relay_close(void *connection) {
    pipe_end *end = connection;
    end->closed = true;
}

static void leave(simulated_link *link, pipe_end *end) {
    coproto_relay_leave(link->world.relay, end->id, link->world.now);
    end->closed = true;
}

/* As the server does. */
static void drop_slow_readers(simulated_link *link) {
    for (size_t i = 0; i < link->ends.count; i++) {
        pipe_end *end = link->ends.items[i];
        if (link->world.base.connections.items[i].stalled && end->unread.length > SERVER_BACKLOG_LIMIT &&
            !end->closed) {
            end->reset = true;
            leave(link, end);
        }
    }
}

static void simulated_open(relay_link *base, uint32_t address) {
    simulated_link *link = stream_link_of(base);
    pipe_end *end = memory_new(sizeof *end);
    LIST_ADD(link->ends, end);
    end->id = simulation_accept(&link->world, address, end);
}

static void simulated_send(relay_link *base, uint32_t connection, const char *bytes, size_t length,
                           coproto_delivery delivery) {
    (void)delivery;
    simulated_link *link = stream_link_of(base);
    coproto_relay_receive(link->world.relay, link->ends.items[connection]->id, bytes, length,
                          link->world.now);
    drop_slow_readers(link);
}

static void simulated_close(relay_link *base, uint32_t connection, bool reset) {
    (void)reset;
    simulated_link *link = stream_link_of(base);
    leave(link, link->ends.items[connection]);
}

static void deliver(simulated_link *link) {
    for (uint32_t i = 0; i < link->ends.count; i++) {
        const link_connection *state = &link->world.base.connections.items[i];
        pipe_end *end = link->ends.items[i];
        size_t readable = link_readable(state);
        size_t length = end->unread.length < readable ? end->unread.length : readable;
        if (length > 0) {
            link_report_bytes(&link->world.base, i, end->unread.bytes, length);
            end->unread.length -= length;
            memmove(end->unread.bytes, end->unread.bytes + length, end->unread.length + 1);
        }
        if (end->closed && length < readable) {
            link_report_close(&link->world.base, i, end->reset);
        }
    }
}

static void simulated_wait(relay_link *base, coproto_time until) {
    simulated_link *link = stream_link_of(base);
    for (;;) {
        coproto_relay_expire(link->world.relay, link->world.now);
        deliver(link);
        if (base->heard || link->world.now >= until) {
            return;
        }
        coproto_time deadline = coproto_relay_deadline(link->world.relay);
        link->world.now = deadline < until ? deadline : until;
    }
}

static void simulated_clear(relay_link *base) {
    simulated_link *link = stream_link_of(base);
    while (link->ends.count > 0) {
        pipe_end *end = link->ends.items[--link->ends.count];
        leave(link, end);
        text_free(&end->unread);
        free(end);
    }
}

static void simulated_stop(relay_link *base) {
    simulated_link *link = stream_link_of(base);
    coproto_relay_free(link->world.relay);
    free(link->ends.items);
    free(link);
}

static const link_transport SIMULATED = {
    .now = simulation_now,
    .new_address = simulation_new_address,
    .open = simulated_open,
    .send = simulated_send,
    .close = simulated_close,
    .wait = simulated_wait,
    .clear = simulated_clear,
    .stop = simulated_stop,
    .after_event = simulation_after_event,
};

relay_link *simulated_stream_start(const target *relay) {
    simulated_link *link = memory_new(sizeof *link);
    link->world = simulation_of_stream(&SIMULATED, relay, on_relay_send, on_relay_close);
    return &link->world.base;
}
