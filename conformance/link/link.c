/* What all links share: the connections' states, and the events. */
#include "gns/gns.h"
#include "link/transport.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LATENESS_MEMORY (10 * COPROTO_SECOND)
/* With this much of the deadline spent on the way, a relay can still meet it. */
#define LONGEST_USUAL_TRANSIT (850 * COPROTO_MILLISECOND)

static void report(relay_link *link, event happened) {
    happened.time = link_now(link);
    if (link->listener != NULL) {
        link->listener(link->user, &happened);
    }
    if (link->transport->after_event != NULL) {
        link->transport->after_event(link);
    }
}

static void report_received(relay_link *link, event happened) {
    link_connection *state = &link->connections.items[happened.connection];
    state->may_read -= happened.length < state->may_read ? happened.length : state->may_read;
    link->heard = true;
    report(link, happened);
}

void link_report_bytes(relay_link *link, uint32_t connection, const char *bytes, size_t length) {
    report_received(
        link, (event){.kind = EVENT_RECEIVE, .connection = connection, .bytes = bytes, .length = length});
}

void link_report_message(relay_link *link, uint32_t connection, const char *bytes, size_t length,
                         coproto_delivery delivery) {
    report_received(link, event_of_message(EVENT_RECEIVE, connection, bytes, length, delivery));
}

void link_report_close(relay_link *link, uint32_t connection, bool reset) {
    link->heard = true;
    link->connections.items[connection].over = true;
    report(link, (event){.kind = EVENT_RELAY_CLOSE, .connection = connection, .reset = reset});
}

void link_stop(relay_link *link) {
    if (link == NULL) {
        return;
    }
    link->transport->clear(link);
    free(link->connections.items);
    link->transport->stop(link);
}

void link_listen(relay_link *link, link_listener *listener, void *user) {
    link->transport->clear(link);
    link->connections.count = 0;
    link->lateness = link->earlier_lateness = 0;
    link->listener = listener;
    link->user = user;
}

coproto_time link_now(relay_link *link) {
    return link->transport->now(link);
}

double link_epoch(const relay_link *link) {
    return link->epoch;
}

bool link_has_addresses(const relay_link *link) {
    return link->has_addresses;
}

uint32_t link_new_address(relay_link *link) {
    return link->has_addresses ? link->transport->new_address(link) : 0;
}

static uint32_t open_as(relay_link *link, uint32_t address, link_connection state) {
    uint32_t source = link->has_addresses ? address : 0;
    char dotted[LINK_ADDRESS_TEXT_SIZE];
    snprintf(dotted, sizeof dotted, "%u.%u.%u.%u", source >> 24, source >> 16 & 255, source >> 8 & 255,
             source & 255);
    const char *name = source != 0 ? dotted : link->system_address;
    uint32_t connection = (uint32_t)link->connections.count;
    LIST_ADD(link->connections, state);
    report(link,
           (event){.kind = EVENT_OPEN, .connection = connection, .bytes = name, .length = strlen(name)});
    link->transport->open(link, source);
    return connection;
}

uint32_t link_open(relay_link *link, uint32_t address) {
    return open_as(link, address, (link_connection){0});
}

uint32_t link_open_small(relay_link *link, uint32_t address) {
    return open_as(link, address, (link_connection){.has_small_buffer = true});
}

static bool is_open(const relay_link *link, uint32_t connection) {
    const link_connection *state = &link->connections.items[connection];
    return !state->client_closed && !state->over;
}

void link_send(relay_link *link, uint32_t connection, const char *bytes, size_t length) {
    if (!is_open(link, connection) || length == 0) {
        return;
    }
    report(link, (event){.kind = EVENT_SEND, .connection = connection, .bytes = bytes, .length = length});
    link->transport->send(link, connection, bytes, length, COPROTO_RELIABLE);
}

void link_send_message(relay_link *link, uint32_t connection, const char *bytes, size_t length,
                       coproto_delivery delivery) {
    if (!is_open(link, connection)) {
        return;
    }
    length = length < GNS_LONGEST_MESSAGE ? length : GNS_LONGEST_MESSAGE;
    report(link, event_of_message(EVENT_SEND, connection, bytes, length, delivery));
    link->transport->send(link, connection, bytes, length, delivery);
}

bool link_is_in_transit(relay_link *link) {
    return link->transport->is_in_transit != NULL && link->transport->is_in_transit(link);
}

void link_await_transit(relay_link *link, coproto_time until) {
    while (link_is_in_transit(link) && link_now(link) < until &&
           link_wait(link, link_now(link) + TRANSIT_LOOK)) {
    }
}

void link_close(relay_link *link, uint32_t connection, bool reset) {
    if (!is_open(link, connection)) {
        return;
    }
    link->connections.items[connection].client_closed = true;
    link->connections.items[connection].over = reset;
    report(link, (event){.kind = EVENT_CLIENT_CLOSE, .connection = connection, .reset = reset});
    link->transport->close(link, connection, reset);
}

static void allow_reading(relay_link *link, uint32_t connection, size_t bytes) {
    link->connections.items[connection].may_read = bytes;
    if (link->transport->reading_changed != NULL) {
        link->transport->reading_changed(link, connection);
    }
}

void link_set_reading(relay_link *link, uint32_t connection, bool reading) {
    link_connection *state = &link->connections.items[connection];
    if (state->over || state->stalled == !reading) {
        return;
    }
    state->stalled = !reading;
    report(link, (event){.kind = reading ? EVENT_RESUME : EVENT_STALL, .connection = connection});
    allow_reading(link, connection, 0);
}

void link_read_some(relay_link *link, uint32_t connection, size_t bytes) {
    const link_connection *state = &link->connections.items[connection];
    if (!state->over && state->stalled) {
        allow_reading(link, connection, bytes);
    }
}

void link_pause_relay(relay_link *link) {
    if (link->transport->pause_relay != NULL) {
        link->transport->pause_relay(link);
    }
}

bool link_wait(relay_link *link, coproto_time until) {
    link->heard = false;
    coproto_time left = link->cutoff.at - clock_now();
    if (link->cutoff.at != 0 && left < until - link_now(link)) {
        until = link_now(link) + (left > 0 ? left : 0);
    }
    link->transport->wait(link, until);
    return link_interrupted() == 0 && !cutoff_has_come(link->cutoff);
}

void link_set_cutoff(relay_link *link, work_cutoff cutoff) {
    link->cutoff = cutoff;
}

void link_note_lateness(relay_link *link, coproto_time lateness) {
    coproto_time now = link_now(link);
    if (now - link->lateness_since > LATENESS_MEMORY) {
        link->earlier_lateness = link->lateness;
        link->lateness = 0;
        link->lateness_since = now;
    }
    link->lateness = lateness > link->lateness ? lateness : link->lateness;
}

void link_note_transit(relay_link *link, coproto_time duration) {
    link_note_lateness(link, duration - LONGEST_USUAL_TRANSIT);
}

coproto_time link_lateness(const relay_link *link) {
    return link->lateness > link->earlier_lateness ? link->lateness : link->earlier_lateness;
}

bool link_relay_is_down(relay_link *link, text *how) {
    return link->transport->relay_is_down != NULL && link->transport->relay_is_down(link, how);
}

static output_tail *output_of(relay_link *link) {
    return link->transport->relay_output != NULL ? link->transport->relay_output(link) : NULL;
}

void link_relay_output(relay_link *link, text *out) {
    if (output_of(link) != NULL) {
        tail_add_lines(output_of(link), out);
    }
}

void link_take_relay_output(relay_link *link, text *out) {
    if (output_of(link) != NULL) {
        tail_take_lines(output_of(link), out);
    }
}
