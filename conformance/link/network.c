/* A link over TCP or GameNetworkingSockets, with a loop of its own that runs only while the link waits. */
#include "link/addresses.h"
#include "link/connection.h"
#include "link/network_relay.h"
#include "support/clock.h"
#include "system/alarm.h"

#include <stdlib.h>
#include <string.h>

/* The reference relay shares the loop, and needs a turn each to accept, to read, to finish closing, and
 * for its answer to be read. */
enum { REFERENCE_TURNS = 4 };

#define HANDSHAKE_TIME (8 * COPROTO_SECOND)

typedef struct {
    relay_link base;
    uv_loop_t loop;
    loop_alarm *alarm;
    coproto_time started;
    coproto_time last_look; /* when the loop last ran */
    network_relay relay;
    const gns_library *gns; /* NULL over TCP */
    LIST(client_connection *) connections;
} network_link;

static network_link *network_of(relay_link *link) {
    return (network_link *)link;
}

static coproto_time network_now(relay_link *link) {
    return clock_now() - network_of(link)->started;
}

static uint32_t network_new_address(relay_link *link) {
    (void)link;
    return loopback_address_next();
}

static void network_open(relay_link *base, uint32_t address) {
    network_link *link = network_of(base);
    connection_request asked = {base, (uint32_t)link->connections.count, &link->loop, &link->relay.address,
                                address};
    LIST_ADD(link->connections,
             link->gns != NULL ? gns_connection_open(asked, link->gns) : tcp_connection_open(asked));
}

static void network_send(relay_link *link, uint32_t number, const char *bytes, size_t length,
                         coproto_delivery delivery) {
    client_connection *connection = network_of(link)->connections.items[number];
    connection->calls->send(connection, bytes, length, delivery);
}

static void network_close(relay_link *link, uint32_t number, bool reset) {
    client_connection *connection = network_of(link)->connections.items[number];
    connection->calls->close(connection, reset);
}

static void network_reading_changed(relay_link *link, uint32_t number) {
    client_connection *connection = network_of(link)->connections.items[number];
    connection->calls->reading_changed(connection);
}

static bool network_is_in_transit(relay_link *base) {
    network_link *link = network_of(base);
    for (size_t i = link->connections.count; i-- > 0;) {
        client_connection *each = link->connections.items[i];
        if (each->calls->is_in_transit != NULL && each->calls->is_in_transit(each)) {
            return true;
        }
    }
    return false;
}

static void network_pause_relay(relay_link *link) {
    network_relay_set_paused(&network_of(link)->relay, true);
}

static void note_look(network_link *link, coproto_time due) {
    link->last_look = network_now(&link->base);
    link_note_lateness(&link->base, link->last_look - due);
}

static void run_turn(network_link *link, coproto_time wake) {
    alarm_set(link->alarm, wake - network_now(&link->base));
    uv_run(&link->loop, UV_RUN_ONCE);
    note_look(link, wake);
}

static int turns_for_a_look(const network_link *link) {
    return link->relay.reference != NULL ? REFERENCE_TURNS : 1;
}

static void network_wait(relay_link *base, coproto_time until) {
    network_link *link = network_of(base);
    network_relay_set_paused(&link->relay, false);
    note_look(link, link->last_look);
    for (coproto_time now; !base->heard && link_interrupted() == 0 && (now = network_now(base)) < until;) {
        run_turn(link, until - now < WAIT_SLICE ? until : now + WAIT_SLICE);
    }
    for (int turns = turns_for_a_look(link); turns > 0 && !base->heard; turns--) {
        uv_run(&link->loop, UV_RUN_NOWAIT);
        note_look(link, link->last_look);
    }
}

static void network_clear(relay_link *base) {
    network_link *link = network_of(base);
    network_relay_set_paused(&link->relay, false);
    while (link->connections.count > 0) {
        client_connection *last = link->connections.items[--link->connections.count];
        last->calls->release(last);
    }
    for (int turns = turns_for_a_look(link); turns > 0; turns--) {
        uv_run(&link->loop, UV_RUN_NOWAIT);
    }
    link->last_look = network_now(base);
}

static void free_link(network_link *link) {
    if (link->alarm != NULL) {
        alarm_close(link->alarm);
    }
    uv_run(&link->loop, UV_RUN_DEFAULT);
    uv_loop_close(&link->loop);
    free(link->connections.items);
    free(link);
}

static void network_stop(relay_link *link) {
    network_relay_stop(&network_of(link)->relay);
    free_link(network_of(link));
}

static bool network_is_down(relay_link *link, text *how) {
    return network_relay_is_down(&network_of(link)->relay, how);
}

static output_tail *network_output(relay_link *link) {
    return network_of(link)->relay.launched.command.output;
}

static const link_transport NETWORK = {
    .now = network_now,
    .new_address = network_new_address,
    .open = network_open,
    .send = network_send,
    .close = network_close,
    .reading_changed = network_reading_changed,
    .is_in_transit = network_is_in_transit,
    .pause_relay = network_pause_relay,
    .wait = network_wait,
    .clear = network_clear,
    .stop = network_stop,
    .relay_is_down = network_is_down,
    .relay_output = network_output,
};

static network_link *new_link(text *error) {
    network_link *link = memory_new(sizeof *link);
    int status = uv_loop_init(&link->loop);
    if (status != 0) {
        free(link);
    } else if ((status = alarm_open(&link->loop, &link->alarm)) != 0) {
        free_link(link);
    }
    if (status != 0) {
        text_printf(error, "cannot make an event loop: %s", uv_strerror(status));
        return NULL;
    }
    link->started = clock_now();
    link->base.epoch = clock_unix_time();
    link->base.transport = &NETWORK;
    return link;
}

static const gns_library *open_library(const target *relay, text *error) {
    char cause[GNS_ERROR_SIZE];
    const gns_library *gns = gns_open(cause);
    if (gns == NULL) {
        text_add_string(error, cause);
        return NULL;
    }
    /* The reference relay's datagrams are sent by this process too. */
    gns->impair(relay->network.loss_percent, (unsigned)(relay->network.lag / COPROTO_MILLISECOND),
                relay->kind != TARGET_REFERENCE);
    return gns;
}

static void note_answer(void *has_answered, const event *happened) {
    *(bool *)has_answered |=
        happened->kind == EVENT_RECEIVE || (happened->kind == EVENT_RELAY_CLOSE && !happened->reset);
}

/* That a UDP port is bound says little, so a connection has to show that the library is behind it. A relay
 * that dies of that is left for the first case to report. */
static bool await_handshake(relay_link *link, const target *relay) {
    bool is_launched = relay->kind == TARGET_LAUNCH;
    coproto_time allowance = is_launched && relay->startup > HANDSHAKE_TIME ? relay->startup : HANDSHAKE_TIME;
    bool has_answered = false;
    text how = {0};
    coproto_time until = link_now(link) + allowance;
    while (!has_answered && link_now(link) < until && link_interrupted() == 0) {
        link_listen(link, note_answer, &has_answered);
        uint32_t probe = link_open(link, link_new_address(link));
        link_close(link, probe, false);
        link_await_transit(link, until);
        link_wait(link, has_answered ? 0 : link_now(link) + WAIT_SLICE);
        has_answered |= is_launched && link_relay_is_down(link, &how);
    }
    link_listen(link, NULL, NULL);
    text_free(&how);
    return has_answered;
}

relay_link *network_link_start(const target *relay, text *error) {
    sockets_prepare();
    bool has_messages = relay->limits.transport == COPROTO_MESSAGES;
    const gns_library *gns = has_messages ? open_library(relay, error) : NULL;
    network_link *link = !has_messages || gns != NULL ? new_link(error) : NULL;
    if (link == NULL) {
        return NULL;
    }
    if (!network_relay_start(&link->relay, relay, &link->loop, error)) {
        free_link(link);
        return NULL;
    }
    link->gns = gns;
    link->base.has_addresses = link->relay.has_addresses;
    memcpy(link->base.system_address, link->relay.system_address, sizeof link->base.system_address);
    if (has_messages && relay->kind != TARGET_REFERENCE && !await_handshake(&link->base, relay)) {
        text_add_string(
            error, link_interrupted() != 0
                       ? "interrupted while the relay was starting"
                       : "the relay's UDP port is open, but takes no connection of GameNetworkingSockets");
        link_stop(&link->base);
        return NULL;
    }
    return &link->base;
}
