#include "awkward_link.h"

#include "link/simulation.h"
#include "outbox.h"

#include <coproto/descriptor.h>
#include <coproto/relay.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_IDS = 12, MOST_CONNECTIONS = 1000 };

typedef struct awkward_link awkward_link;

typedef struct {
    awkward_link *link;
    uint32_t address;
    uint32_t id; /* 0 while the relay does not have the connection */
    delay_line to_relay, to_client;
    outbox queued;
} slow_connection;

struct awkward_link {
    simulation world;
    const relay_habits *habits;
    random_source random;
    coproto_time next_flush; /* COPROTO_NEVER while nothing is queued */
    uint32_t accepted;
    uint32_t sender; /* the id of the client whose bytes the relay is reading */
    LIST(slow_connection *) connections;
};

static awkward_link *awkward_of(relay_link *link) {
    return (awkward_link *)link;
}

static coproto_time earlier(coproto_time one, coproto_time other) {
    return one < other ? one : other;
}

static coproto_type type_of(const char *line, size_t length) {
    coproto_packet packet;
    memory_require(coproto_validate(line, length - 1, COPROTO_FROM_RELAY, &packet));
    coproto_type type = packet.type;
    coproto_packet_free(&packet);
    return type;
}

static void on_relay_send(void *user, const char *line, size_t length) {
    slow_connection *connection = user;
    awkward_link *link = connection->link;
    const relay_habits *habits = link->habits;
    coproto_type type = habits->tick > 0 ? type_of(line, length) : COPROTO_NO_PACKET;
    if ((habits->queued_types >> type & 1) == 0) {
        delay_line_write(&connection->to_client, line, length, link->world.now);
        return;
    }
    outbox_add(&connection->queued, type, coproto_is_forwarded(type) ? link->sender : 0, line, length);
    link->next_flush = earlier(link->next_flush, (link->world.now / habits->tick + 1) * habits->tick);
}

static void on_relay_close(void *user) {
    slow_connection *connection = user;
    const awkward_link *link = connection->link;
    connection->id = 0;
    outbox_flush(&connection->queued, &connection->to_client, link->world.now);
    delay_line_close(&connection->to_client, link->habits->closes_by_reset, link->world.now);
}

/* If an open connection has it, the relay takes the next that is free. */
static uint32_t wanted_id(awkward_link *link) {
    switch (link->habits->ids) {
    case IDS_UPWARD:
        return link->habits->first_id + link->accepted;
    case IDS_DOWNWARD:
        return link->habits->first_id - link->accepted;
    case IDS_AT_RANDOM:
        return 1 + (uint32_t)random_below(&link->random, UINT32_MAX - MOST_CONNECTIONS);
    case IDS_FROM_A_FEW:
        return 1 + (uint32_t)random_below(&link->random, FEW_IDS);
    default:
        return 1;
    }
}

static void accept_connection(awkward_link *link, slow_connection *connection) {
    coproto_relay_number_from(link->world.relay, wanted_id(link));
    link->accepted++;
    connection->id = simulation_accept(&link->world, connection->address, connection);
}

static void pass_to_relay(awkward_link *link, slow_connection *connection) {
    segment arrived = delay_line_take(&connection->to_relay);
    if (arrived.kind == SEGMENT_OPEN) {
        accept_connection(link, connection);
    } else if (arrived.kind == SEGMENT_BYTES) {
        link->sender = connection->id;
        coproto_relay_receive(link->world.relay, connection->id, arrived.bytes, arrived.length,
                              link->world.now);
    } else if (connection->id != 0) {
        coproto_relay_leave(link->world.relay, connection->id, link->world.now);
        on_relay_close(connection);
    }
    free(arrived.bytes);
}

static void pass_to_client(awkward_link *link, uint32_t number) {
    segment arrived = delay_line_take(&link->connections.items[number]->to_client);
    if (arrived.kind == SEGMENT_BYTES) {
        link_report_bytes(&link->world.base, number, arrived.bytes, arrived.length);
    } else {
        link_report_close(&link->world.base, number, link->habits->closes_by_reset);
    }
    free(arrived.bytes);
}

static void flush_all(awkward_link *link) {
    link->next_flush = COPROTO_NEVER;
    for (size_t i = 0; i < link->connections.count; i++) {
        slow_connection *connection = link->connections.items[i];
        outbox_flush(&connection->queued, &connection->to_client, link->world.now);
    }
}

static coproto_time due_to_client(const awkward_link *link, uint32_t number) {
    const link_connection *state = &link->world.base.connections.items[number];
    return link_readable(state) == 0 ? COPROTO_NEVER
                                     : delay_line_due(&link->connections.items[number]->to_client);
}

/* Does all that is due, starting at any connection, so that equal delays favour none. */
static void catch_up(awkward_link *link) {
    coproto_relay_expire(link->world.relay, link->world.now);
    if (link->next_flush <= link->world.now) {
        flush_all(link);
    }
    size_t count = link->connections.count;
    size_t first = count > 0 ? random_below(&link->random, count) : 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = (uint32_t)((first + i) % count);
        while (delay_line_due(&link->connections.items[number]->to_relay) <= link->world.now) {
            pass_to_relay(link, link->connections.items[number]);
        }
        while (due_to_client(link, number) <= link->world.now) {
            pass_to_client(link, number);
        }
    }
}

static coproto_time next_work(const awkward_link *link) {
    coproto_time next = earlier(coproto_relay_deadline(link->world.relay), link->next_flush);
    for (uint32_t i = 0; i < link->connections.count; i++) {
        next = earlier(next, delay_line_due(&link->connections.items[i]->to_relay));
        next = earlier(next, due_to_client(link, i));
    }
    return next;
}

static void awkward_wait(relay_link *base, coproto_time until) {
    awkward_link *link = awkward_of(base);
    do {
        coproto_time next = earlier(next_work(link), until);
        link->world.now = next > link->world.now ? next : link->world.now;
        catch_up(link);
    } while (!base->heard && link->world.now < until);
}

static void awkward_open(relay_link *base, uint32_t address) {
    awkward_link *link = awkward_of(base);
    slow_connection *connection = memory_new(sizeof *connection);
    *connection = (slow_connection){.link = link, .address = address};
    connection->to_relay = delay_line_new(link->habits, &link->random);
    connection->to_client = delay_line_new(link->habits, &link->random);
    delay_line_open(&connection->to_relay, link->world.now);
    LIST_ADD(link->connections, connection);
}

static void awkward_send(relay_link *base, uint32_t number, const char *bytes, size_t length,
                         coproto_delivery delivery) {
    (void)delivery;
    awkward_link *link = awkward_of(base);
    delay_line_write(&link->connections.items[number]->to_relay, bytes, length, link->world.now);
}

static void awkward_close(relay_link *base, uint32_t number, bool reset) {
    awkward_link *link = awkward_of(base);
    delay_line_close(&link->connections.items[number]->to_relay, reset, link->world.now);
}

static void awkward_clear(relay_link *base) {
    awkward_link *link = awkward_of(base);
    while (link->connections.count > 0) {
        slow_connection *connection = link->connections.items[--link->connections.count];
        coproto_relay_leave(link->world.relay, connection->id, link->world.now);
        delay_line_free(&connection->to_relay);
        delay_line_free(&connection->to_client);
        outbox_free(&connection->queued);
        free(connection);
    }
}

static void awkward_stop(relay_link *base) {
    awkward_link *link = awkward_of(base);
    coproto_relay_free(link->world.relay);
    free(link->connections.items);
    free(link);
}

static const link_transport AWKWARD = {
    .now = simulation_now,
    .new_address = simulation_new_address,
    .open = awkward_open,
    .send = awkward_send,
    .close = awkward_close,
    .wait = awkward_wait,
    .clear = awkward_clear,
    .stop = awkward_stop,
    .after_event = simulation_after_event,
};

relay_link *awkward_link_start(const coproto_limits *limits, const relay_habits *habits,
                               random_source random) {
    awkward_link *link = memory_new(sizeof *link);
    *link = (awkward_link){
        .world = simulation_of_stream(&AWKWARD, &(target){.limits = *limits}, on_relay_send, on_relay_close),
        .habits = habits,
        .random = random,
        .next_flush = COPROTO_NEVER,
    };
    /* A scenario may begin at any moment of a tick. */
    link->world.now = (coproto_time)random_below(&link->random, COPROTO_SECOND);
    return &link->world.base;
}
