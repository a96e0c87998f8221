/* A link over TCP, with a loop of its own that runs only while the link waits. */
#include "link/addresses.h"
#include "link/clock.h"
#include "link/connection.h"
#include "link/tcp_relay.h"
#include "system/alarm.h"

#include <stdlib.h>
#include <string.h>

/* The reference relay shares the loop, and needs a turn each to accept, to read, to finish closing, and
 * for its answer to be read. */
enum { REFERENCE_TURNS = 4 };

typedef struct {
    relay_link base;
    uv_loop_t loop;
    loop_alarm *alarm;
    coproto_time started;
    coproto_time last_look; /* when the loop last ran */
    tcp_relay relay;
    LIST(tcp_connection *) connections;
} tcp_link;

static tcp_link *tcp_of(relay_link *link) {
    return (tcp_link *)link;
}

static coproto_time tcp_now(relay_link *link) {
    return clock_now() - tcp_of(link)->started;
}

static uint32_t tcp_new_address(relay_link *link) {
    (void)link;
    return loopback_address_next();
}

static void tcp_open(relay_link *base, uint32_t address) {
    tcp_link *link = tcp_of(base);
    uint32_t number = (uint32_t)link->connections.count;
    tcp_connection *opened = connection_open(base, number, &link->loop, &link->relay.address, address);
    LIST_ADD(link->connections, opened);
}

static void tcp_send(relay_link *link, uint32_t connection, const char *bytes, size_t length) {
    connection_send(tcp_of(link)->connections.items[connection], bytes, length);
}

static void tcp_close(relay_link *link, uint32_t connection, bool reset) {
    (reset ? connection_reset : connection_finish)(tcp_of(link)->connections.items[connection]);
}

static void tcp_reading_changed(relay_link *link, uint32_t connection) {
    connection_reading_changed(tcp_of(link)->connections.items[connection]);
}

static void tcp_pause_relay(relay_link *link) {
    tcp_relay_set_paused(&tcp_of(link)->relay, true);
}

static void note_look(tcp_link *link, coproto_time due) {
    link->last_look = tcp_now(&link->base);
    link_note_lateness(&link->base, link->last_look - due);
}

static void run_turn(tcp_link *link, coproto_time wake) {
    alarm_set(link->alarm, wake - tcp_now(&link->base));
    uv_run(&link->loop, UV_RUN_ONCE);
    note_look(link, wake);
}

static int turns_for_a_look(const tcp_link *link) {
    return link->relay.reference != NULL ? REFERENCE_TURNS : 1;
}

static void tcp_wait(relay_link *base, coproto_time until) {
    tcp_link *link = tcp_of(base);
    tcp_relay_set_paused(&link->relay, false);
    note_look(link, link->last_look);
    for (coproto_time now; !base->heard && link_interrupted() == 0 && (now = tcp_now(base)) < until;) {
        run_turn(link, until - now < WAIT_SLICE ? until : now + WAIT_SLICE);
    }
    for (int turns = turns_for_a_look(link); turns > 0 && !base->heard; turns--) {
        uv_run(&link->loop, UV_RUN_NOWAIT);
        note_look(link, link->last_look);
    }
}

static void tcp_clear(relay_link *base) {
    tcp_link *link = tcp_of(base);
    tcp_relay_set_paused(&link->relay, false);
    while (link->connections.count > 0) {
        connection_release(link->connections.items[--link->connections.count]);
    }
    for (int turns = turns_for_a_look(link); turns > 0; turns--) {
        uv_run(&link->loop, UV_RUN_NOWAIT);
    }
    link->last_look = tcp_now(base);
}

static void free_link(tcp_link *link) {
    if (link->alarm != NULL) {
        alarm_close(link->alarm);
    }
    uv_run(&link->loop, UV_RUN_DEFAULT);
    uv_loop_close(&link->loop);
    free(link->connections.items);
    free(link);
}

static void tcp_stop(relay_link *link) {
    tcp_relay_stop(&tcp_of(link)->relay);
    free_link(tcp_of(link));
}

static bool tcp_is_down(relay_link *link, text *how) {
    return tcp_relay_is_down(&tcp_of(link)->relay, how);
}

static output_tail *tcp_output(relay_link *link) {
    return tcp_of(link)->relay.launched.command.output;
}

static const link_transport TCP = {
    .now = tcp_now,
    .new_address = tcp_new_address,
    .open = tcp_open,
    .send = tcp_send,
    .close = tcp_close,
    .reading_changed = tcp_reading_changed,
    .pause_relay = tcp_pause_relay,
    .wait = tcp_wait,
    .clear = tcp_clear,
    .stop = tcp_stop,
    .relay_is_down = tcp_is_down,
    .relay_output = tcp_output,
};

static tcp_link *new_link(text *error) {
    tcp_link *link = memory_new(sizeof *link);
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
    link->base.transport = &TCP;
    return link;
}

relay_link *tcp_link_start(const target *relay, text *error) {
    sockets_prepare();
    tcp_link *link = new_link(error);
    if (link == NULL) {
        return NULL;
    }
    if (!tcp_relay_start(&link->relay, relay, &link->loop, error)) {
        free_link(link);
        return NULL;
    }
    link->base.has_addresses = link->relay.has_addresses;
    memcpy(link->base.system_address, link->relay.system_address, sizeof link->base.system_address);
    return &link->base;
}
