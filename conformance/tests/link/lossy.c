/* Stands between the clients and a simulated link, whose clock and connection numbers it shares. */
#include "lossy.h"

#include "link/transport.h"
#include "support/random.h"

#include <coproto/packet.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t connection;
    bool to_relay;
    coproto_type type;
    uint32_t sender; /* 0 on the way to the relay, where the connection tells */
} packet_stream;

typedef struct {
    packet_stream stream;
    coproto_time due;
    bool overtaken;
    text line;
} delayed_packet;

typedef struct {
    text to_relay, to_client;
} unfinished_lines;

typedef struct {
    relay_link base;
    relay_link *inner;
    link_loss *loss;
    random_source random;
    LIST(unfinished_lines) unfinished; /* by connection */
    LIST(delayed_packet) delayed;      /* in the order sent */
} lossy_link;

static lossy_link *lossy_of(relay_link *link) {
    return (lossy_link *)link;
}

static loss_tally *tally_of(lossy_link *link, packet_stream stream) {
    return stream.to_relay ? &link->loss->to_relay : &link->loss->to_clients;
}

static packet_stream stream_of(uint32_t connection, bool to_relay, const text *line) {
    coproto_packet packet;
    memory_require(coproto_validate_message(line->bytes, line->length - 1,
                                            to_relay ? COPROTO_FROM_CLIENT : COPROTO_FROM_RELAY, &packet));
    uint32_t sender = to_relay ? 0 : (uint32_t)packet.members.value[COPROTO_PLAYER_ID];
    packet_stream stream = {connection, to_relay, packet.type, sender};
    coproto_packet_free(&packet);
    return stream;
}

/* The caller frees its line. */
static delayed_packet take_delayed(lossy_link *link, size_t index) {
    delayed_packet *items = link->delayed.items;
    delayed_packet taken = items[index];
    memmove(items + index, items + index + 1, (--link->delayed.count - index) * sizeof *items);
    return taken;
}

/* Delivers a line ahead of the first `older` delayed packets, which were sent before it. */
static void deliver(lossy_link *link, packet_stream stream, const text *line, size_t older) {
    while (older-- > 0) {
        delayed_packet *passed = &link->delayed.items[older];
        if (passed->stream.connection != stream.connection || passed->stream.to_relay != stream.to_relay) {
            continue;
        }
        if (coproto_type_delivery(stream.type) == COPROTO_RELIABLE) {
            passed->overtaken = true;
        } else if (passed->stream.type == stream.type && passed->stream.sender == stream.sender) {
            delayed_packet superseded = take_delayed(link, older);
            text_free(&superseded.line);
            tally_of(link, stream)->superseded++;
        }
    }
    if (stream.to_relay) {
        link_send(link->inner, stream.connection, line->bytes, line->length);
    } else {
        link_report_bytes(&link->base, stream.connection, line->bytes, line->length);
    }
}

static bool happens(lossy_link *link, unsigned percent) {
    return random_below(&link->random, 100) < percent;
}

static void carry_line(lossy_link *link, packet_stream stream, const text *line) {
    const link_loss *loss = link->loss;
    bool unreliable = coproto_type_delivery(stream.type) != COPROTO_RELIABLE;
    if (unreliable && happens(link, loss->lost_percent)) {
        tally_of(link, stream)->lost++;
    } else if (unreliable && loss->longest_delay > 0 && happens(link, loss->delayed_percent)) {
        coproto_time delay = 1 + (coproto_time)random_below(&link->random, (size_t)loss->longest_delay);
        delayed_packet packet = {.stream = stream, .due = link_now(link->inner) + delay};
        text_add(&packet.line, line->bytes, line->length);
        LIST_ADD(link->delayed, packet);
    } else {
        deliver(link, stream, line, link->delayed.count);
    }
}

static void carry_bytes(lossy_link *link, uint32_t connection, bool to_relay, const char *bytes,
                        size_t length) {
    unfinished_lines *lines = &link->unfinished.items[connection];
    text *line = to_relay ? &lines->to_relay : &lines->to_client;
    while (length > 0) {
        const char *line_feed = memchr(bytes, '\n', length);
        size_t piece = line_feed != NULL ? (size_t)(line_feed - bytes) + 1 : length;
        text_add(line, bytes, piece);
        bytes += piece;
        length -= piece;
        if (line_feed != NULL) {
            carry_line(link, stream_of(connection, to_relay, line), line);
            text_clear(line);
        }
    }
}

static void on_inner_event(void *user, const event *happened) {
    lossy_link *link = user;
    if (happened->kind == EVENT_RECEIVE) {
        carry_bytes(link, happened->connection, false, happened->bytes, happened->length);
    } else if (happened->kind == EVENT_RELAY_CLOSE) {
        link_report_close(&link->base, happened->connection, happened->reset);
    }
}

/* The delayed packet that is due first, or NULL. Those for a client that is not reading have to wait. */
static const delayed_packet *next_delayed(const lossy_link *link) {
    const delayed_packet *next = NULL;
    for (size_t i = 0; i < link->delayed.count; i++) {
        const delayed_packet *packet = &link->delayed.items[i];
        bool waits =
            !packet->stream.to_relay && link->base.connections.items[packet->stream.connection].stalled;
        if (!waits && (next == NULL || packet->due < next->due)) {
            next = packet;
        }
    }
    return next;
}

/* Delivers what is due, and returns when there will be more. */
static coproto_time release_delayed(lossy_link *link) {
    const delayed_packet *next;
    while ((next = next_delayed(link)) != NULL && next->due <= link_now(link->inner)) {
        size_t index = (size_t)(next - link->delayed.items);
        delayed_packet packet = take_delayed(link, index);
        const link_connection *state = &link->base.connections.items[packet.stream.connection];
        if (!state->over && !state->client_closed) {
            tally_of(link, packet.stream)->late++;
            tally_of(link, packet.stream)->overtaken += packet.overtaken;
            deliver(link, packet.stream, &packet.line, index);
        }
        text_free(&packet.line);
    }
    return next != NULL ? next->due : COPROTO_NEVER;
}

static void lossy_wait(relay_link *base, coproto_time until) {
    lossy_link *link = lossy_of(base);
    for (;;) {
        coproto_time due = release_delayed(link);
        if (base->heard) {
            return;
        }
        bool last_look = link_now(link->inner) >= until;
        link_wait(link->inner, due < until ? due : until);
        if (base->heard || last_look) {
            return;
        }
    }
}

static coproto_time lossy_now(relay_link *base) {
    return link_now(lossy_of(base)->inner);
}

static uint32_t lossy_new_address(relay_link *base) {
    return link_new_address(lossy_of(base)->inner);
}

static void lossy_open(relay_link *base, uint32_t address) {
    lossy_link *link = lossy_of(base);
    LIST_ADD(link->unfinished, (unfinished_lines){0});
    link_open(link->inner, address);
}

static void lossy_send(relay_link *base, uint32_t connection, const char *bytes, size_t length) {
    carry_bytes(lossy_of(base), connection, true, bytes, length);
}

static void lossy_close(relay_link *base, uint32_t connection, bool reset) {
    link_close(lossy_of(base)->inner, connection, reset);
}

static void lossy_reading_changed(relay_link *base, uint32_t connection) {
    const link_connection *state = &base->connections.items[connection];
    link_set_reading(lossy_of(base)->inner, connection, !state->stalled);
    link_read_some(lossy_of(base)->inner, connection, state->may_read);
}

static void lossy_clear(relay_link *base) {
    lossy_link *link = lossy_of(base);
    link_listen(link->inner, on_inner_event, link);
    while (link->delayed.count > 0) {
        text_free(&link->delayed.items[--link->delayed.count].line);
    }
    while (link->unfinished.count > 0) {
        unfinished_lines *lines = &link->unfinished.items[--link->unfinished.count];
        text_free(&lines->to_relay);
        text_free(&lines->to_client);
    }
}

static void lossy_stop(relay_link *base) {
    lossy_link *link = lossy_of(base);
    link_stop(link->inner);
    free(link->delayed.items);
    free(link->unfinished.items);
    free(link);
}

static const link_transport LOSSY = {
    .now = lossy_now,
    .new_address = lossy_new_address,
    .open = lossy_open,
    .send = lossy_send,
    .close = lossy_close,
    .reading_changed = lossy_reading_changed,
    .wait = lossy_wait,
    .clear = lossy_clear,
    .stop = lossy_stop,
};

relay_link *lossy_link_start(link_loss *loss) {
    lossy_link *link = memory_new(sizeof *link);
    link->inner = simulated_link_start(&(target){.limits = coproto_limits_standard()});
    /* The epoch and the addresses are the inner link's, and it has no connections or listener yet. */
    link->base = *link->inner;
    link->base.transport = &LOSSY;
    link->loss = loss;
    link->random = (random_source){loss->seed};
    link_listen(link->inner, on_inner_event, link);
    return &link->base;
}
