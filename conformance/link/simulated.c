/* The reference relay in memory, on a virtual clock. The same calls always give the same events. */
#include "link/addresses.h"
#include "link/transport.h"
#include "serve/server.h"

#include <coproto/relay.h>
#include <stdlib.h>
#include <string.h>

#define EVENT_GAP (COPROTO_MILLISECOND / 1000)
#define EPOCH 1780000000.0

typedef struct {
    uint32_t id;
    text unread;
    bool closed; /* by the relay, behind what is unread */
    bool reset;
} pipe_end;

typedef struct {
    relay_link base;
    coproto_relay *relay;
    coproto_time now;
    uint32_t addresses_used;
    LIST(pipe_end *) ends;
} simulated_link;

static simulated_link *simulation_of(relay_link *link) {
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
    coproto_relay_leave(link->relay, end->id, link->now);
    end->closed = true;
}

/* As the server does. */
static void drop_slow_readers(simulated_link *link) {
    for (size_t i = 0; i < link->ends.count; i++) {
        pipe_end *end = link->ends.items[i];
        if (link->base.connections.items[i].stalled && end->unread.length > SERVER_BACKLOG_LIMIT &&
            !end->closed) {
            end->reset = true;
            leave(link, end);
        }
    }
}

static coproto_time simulated_now(relay_link *link) {
    return simulation_of(link)->now;
}

static void simulated_after_event(relay_link *link) {
    simulation_of(link)->now += EVENT_GAP;
}

static uint32_t simulated_new_address(relay_link *link) {
    return loopback_address_at(simulation_of(link)->addresses_used++);
}

static void simulated_open(relay_link *base, uint32_t address) {
    simulated_link *link = simulation_of(base);
    pipe_end *end = memory_new(sizeof *end);
    LIST_ADD(link->ends, end);
    coproto_address source = {{0}};
    memcpy(source.bytes, &address, sizeof address);
    end->id = coproto_relay_open(link->relay, source, end, link->now);
}

static void simulated_send(relay_link *base, uint32_t connection, const char *bytes, size_t length) {
    simulated_link *link = simulation_of(base);
    coproto_relay_receive(link->relay, link->ends.items[connection]->id, bytes, length, link->now);
    drop_slow_readers(link);
}

static void simulated_close(relay_link *base, uint32_t connection, bool reset) {
    (void)reset;
    simulated_link *link = simulation_of(base);
    leave(link, link->ends.items[connection]);
}

static void deliver(simulated_link *link) {
    for (uint32_t i = 0; i < link->ends.count; i++) {
        const link_connection *state = &link->base.connections.items[i];
        pipe_end *end = link->ends.items[i];
        size_t readable = link_readable(state);
        size_t length = end->unread.length < readable ? end->unread.length : readable;
        if (length > 0) {
            link_report_bytes(&link->base, i, end->unread.bytes, length);
            end->unread.length -= length;
            memmove(end->unread.bytes, end->unread.bytes + length, end->unread.length + 1);
        }
        if (end->closed && length < readable) {
            link_report_close(&link->base, i, end->reset);
        }
    }
}

static void simulated_wait(relay_link *base, coproto_time until) {
    simulated_link *link = simulation_of(base);
    for (;;) {
        coproto_relay_expire(link->relay, link->now);
        deliver(link);
        if (base->heard || link->now >= until) {
            return;
        }
        coproto_time deadline = coproto_relay_deadline(link->relay);
        link->now = deadline < until ? deadline : until;
    }
}

static void simulated_clear(relay_link *base) {
    simulated_link *link = simulation_of(base);
    while (link->ends.count > 0) {
        pipe_end *end = link->ends.items[--link->ends.count];
        leave(link, end);
        text_free(&end->unread);
        free(end);
    }
}

static void simulated_stop(relay_link *base) {
    simulated_link *link = simulation_of(base);
    coproto_relay_free(link->relay);
    free(link->ends.items);
    free(link);
}

static const link_transport SIMULATED = {
    .now = simulated_now,
    .new_address = simulated_new_address,
    .open = simulated_open,
    .send = simulated_send,
    .close = simulated_close,
    .wait = simulated_wait,
    .clear = simulated_clear,
    .stop = simulated_stop,
    .after_event = simulated_after_event,
};

relay_link *simulated_link_start(const target *relay) {
    simulated_link *link = memory_new(sizeof *link);
    link->base = (relay_link){
        .transport = &SIMULATED,
        .epoch = EPOCH,
        .has_addresses = !relay->one_address,
        .system_address = "127.0.0.1",
    };
    link->relay = coproto_relay_new(&(coproto_relay_config){
        .limits = relay->limits, .epoch = EPOCH, .send = on_relay_send, .close = on_relay_close});
    memory_require(link->relay != NULL);
    return &link->base;
}
