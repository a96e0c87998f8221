/* A simulated link of messages, over a network that loses and delays as its target says. */
#include "link/lossy_path.h"
#include "link/simulation.h"
#include "serve/server.h"

#include <stdlib.h>

typedef struct {
    simulation *world;
    uint32_t address;
    uint32_t id; /* 0 while the relay does not have the connection */
    lossy_path to_relay, to_client;
} message_connection;

typedef struct {
    simulation world;
    network_conditions network;
    random_source random;
    LIST(message_connection *) connections;
    LIST(uint32_t) busy; /* those that have not ended at both ends */
} message_link;

static message_link *message_link_of(relay_link *link) {
    return (message_link *)link;
}

static void on_relay_send(void *user, const char *bytes, size_t length, coproto_delivery delivery) {
    message_connection *connection = user;
    lossy_path_put(&connection->to_client,
                   (parcel){PARCEL_MESSAGE, delivery, bytes, length, .sent = connection->world->now});
}

static void close_relay_end(message_connection *connection, parcel_kind how) {
    connection->id = 0;
    lossy_path_put(&connection->to_client, (parcel){how, .sent = connection->world->now});
}

static void on_relay_close(void *connection) {
    close_relay_end(connection, PARCEL_CLOSE);
}

static void leave(message_connection *connection, parcel_kind how) {
    if (connection->id != 0) {
        coproto_relay_leave(connection->world->relay, connection->id, connection->world->now);
        close_relay_end(connection, how);
    }
}

static void pass_to_relay(message_link *link, message_connection *connection) {
    parcel arrived = lossy_path_take(&connection->to_relay);
    if (arrived.kind == PARCEL_MESSAGE) {
        coproto_relay_receive(link->world.relay, connection->id, arrived.bytes, arrived.length,
                              link->world.now);
    } else {
        link_note_transit(&link->world.base, arrived.due - arrived.sent);
        if (arrived.kind == PARCEL_OPEN) {
            connection->id = simulation_accept(&link->world, connection->address, connection);
        } else {
            leave(connection, PARCEL_CLOSE);
        }
    }
    free((char *)arrived.bytes);
}

static void pass_to_client(message_link *link, uint32_t number) {
    parcel arrived = lossy_path_take(&link->connections.items[number]->to_client);
    if (arrived.kind == PARCEL_MESSAGE) {
        link_report_message(&link->world.base, number, arrived.bytes, arrived.length, arrived.delivery);
    } else {
        link_report_close(&link->world.base, number, arrived.kind == PARCEL_RESET);
    }
    free((char *)arrived.bytes);
}

static coproto_time due_to_client(const message_link *link, uint32_t number) {
    return link_readable(&link->world.base.connections.items[number]) > 0
               ? lossy_path_due(&link->connections.items[number]->to_client)
               : COPROTO_NEVER;
}

/* Does what is due on one connection, and returns whether that can have more to do. */
static bool serve_connection(message_link *link, uint32_t number) {
    message_connection *connection = link->connections.items[number];
    while (lossy_path_due(&connection->to_relay) <= link->world.now) {
        pass_to_relay(link, connection);
    }
    while (due_to_client(link, number) <= link->world.now) {
        pass_to_client(link, number);
    }
    const link_connection *state = &link->world.base.connections.items[number];
    if (state->stalled && connection->to_client.bytes > SERVER_BACKLOG_LIMIT) {
        leave(connection, PARCEL_RESET);
    }
    return !state->over || lossy_path_due(&connection->to_relay) != COPROTO_NEVER;
}

static coproto_time earlier(coproto_time one, coproto_time other) {
    return one < other ? one : other;
}

static coproto_time next_work(const message_link *link) {
    coproto_time next = coproto_relay_deadline(link->world.relay);
    for (size_t i = 0; i < link->busy.count; i++) {
        uint32_t number = link->busy.items[i];
        next = earlier(next, lossy_path_due(&link->connections.items[number]->to_relay));
        next = earlier(next, due_to_client(link, number));
    }
    return next;
}

static void messages_wait(relay_link *base, coproto_time until) {
    message_link *link = message_link_of(base);
    do {
        coproto_time next = earlier(next_work(link), until);
        link->world.now = next > link->world.now ? next : link->world.now;
        coproto_relay_expire(link->world.relay, link->world.now);
        size_t count = link->busy.count;
        link->busy.count = 0;
        for (size_t i = 0; i < count; i++) {
            if (serve_connection(link, link->busy.items[i])) {
                link->busy.items[link->busy.count++] = link->busy.items[i];
            }
        }
    } while ((!base->heard && link->world.now < until) || next_work(link) <= link->world.now);
}

static void send_to_relay(message_link *link, uint32_t number, parcel sent) {
    sent.sent = link->world.now;
    lossy_path_put(&link->connections.items[number]->to_relay, sent);
}

static void messages_open(relay_link *base, uint32_t address) {
    message_link *link = message_link_of(base);
    message_connection *connection = memory_new(sizeof *connection);
    lossy_path path = {.network = &link->network, .random = &link->random};
    *connection = (message_connection){&link->world, address, .to_relay = path, .to_client = path};
    uint32_t number = (uint32_t)link->connections.count;
    LIST_ADD(link->connections, connection);
    LIST_ADD(link->busy, number);
    send_to_relay(link, number, (parcel){.kind = PARCEL_OPEN});
}

static void messages_send(relay_link *link, uint32_t number, const char *bytes, size_t length,
                          coproto_delivery delivery) {
    send_to_relay(message_link_of(link), number, (parcel){PARCEL_MESSAGE, delivery, bytes, .length = length});
}

static void messages_close(relay_link *link, uint32_t number, bool reset) {
    send_to_relay(message_link_of(link), number, (parcel){.kind = reset ? PARCEL_RESET : PARCEL_CLOSE});
}

static bool messages_are_in_transit(relay_link *base) {
    const message_link *link = message_link_of(base);
    bool is_any = false;
    for (size_t i = 0; i < link->busy.count; i++) {
        const lossy_path *path = &link->connections.items[link->busy.items[i]]->to_relay;
        is_any |= lossy_path_due(path) <= path->last_reliable_due;
    }
    return is_any;
}

static void messages_clear(relay_link *base) {
    message_link *link = message_link_of(base);
    link->busy.count = 0;
    while (link->connections.count > 0) {
        message_connection *connection = link->connections.items[--link->connections.count];
        leave(connection, PARCEL_RESET);
        lossy_path_free(&connection->to_relay);
        lossy_path_free(&connection->to_client);
        free(connection);
    }
}

static void messages_stop(relay_link *base) {
    message_link *link = message_link_of(base);
    coproto_relay_free(link->world.relay);
    free(link->connections.items);
    free(link->busy.items);
    free(link);
}

static const link_transport MESSAGES = {
    .now = simulation_now,
    .new_address = simulation_new_address,
    .open = messages_open,
    .send = messages_send,
    .close = messages_close,
    .wait = messages_wait,
    .clear = messages_clear,
    .stop = messages_stop,
    .after_event = simulation_after_event,
    .is_in_transit = messages_are_in_transit,
};

relay_link *simulated_messages_start(const target *relay) {
    message_link *link = memory_new(sizeof *link);
    link->world = simulation_of_messages(&MESSAGES, relay, on_relay_send, on_relay_close);
    link->network = relay->network;
    link->random = (random_source){relay->network.seed};
    return &link->world.base;
}
