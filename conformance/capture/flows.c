#include "capture/flows.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLOWS = 4096 };

/* Retransmissions after a close must not pass for a new connection. */
#define CLOSED_MEMORY (120 * COPROTO_SECOND)

struct flow {
    segment_end client, relay;
    uint32_t first_sequence;
    bool saw_handshake, announced, stalled;
    coproto_time last_seen;
    byte_stream up, down;
};

static void give_up(flow *each, coproto_time moment) {
    byte_stream_give_up(&each->up, moment);
    byte_stream_give_up(&each->down, moment);
}

static void remove_flow(flow_table *self, size_t index) {
    flow *gone = self->flows.items[index];
    give_up(gone, COPROTO_NEVER);
    /* Its end was not captured. */
    if (gone->announced && !gone->up.ended && !gone->down.ended && self->clock != COPROTO_NEVER) {
        event lost = {.kind = EVENT_SEND_GAP,
                      .connection = gone->up.connection,
                      .time = gone->last_seen,
                      .until = self->clock};
        timeline_add(&self->out, lost);
        timeline_add(&self->out,
                     (event){.kind = EVENT_CLIENT_CLOSE, .connection = lost.connection, .time = self->clock});
    }
    free(gone->up.held.items);
    free(gone->down.held.items);
    free(gone);
    memmove(self->flows.items + index, self->flows.items + index + 1,
            (--self->flows.count - index) * sizeof(flow *));
}

static void sweep(flow_table *self) {
    self->next_sweep = self->clock + COPROTO_SECOND / 4;
    for (size_t i = self->flows.count; i-- > 0;) {
        flow *each = self->flows.items[i];
        give_up(each, self->clock - HOLE_PATIENCE);
        if ((each->up.ended || each->down.ended || !each->announced) &&
            each->last_seen < self->clock - CLOSED_MEMORY) {
            remove_flow(self, i);
        }
    }
}

/* NULL if the segment belongs to no connection, and starts none. */
static flow *flow_of(flow_table *self, const segment *piece, bool from_client) {
    const segment_end *client = from_client ? &piece->from : &piece->to;
    const segment_end *relay = from_client ? &piece->to : &piece->from;
    bool opens = (piece->flags & SEGMENT_SYN) != 0;
    uint32_t first_sequence = from_client ? piece->sequence + 1 : piece->acknowledged;
    for (size_t i = self->flows.count; i-- > 0;) {
        flow *each = self->flows.items[i];
        if (memcmp(&each->client, client, sizeof *client) == 0 &&
            memcmp(&each->relay, relay, sizeof *relay) == 0) {
            if (!opens || (each->saw_handshake && each->first_sequence == first_sequence)) {
                return each;
            }
            remove_flow(self, i);
        }
    }
    if (!opens && piece->length == 0) {
        return NULL;
    }
    if (self->flows.count == MOST_FLOWS) {
        remove_flow(self, 0);
    }
    flow *added = memory_new(sizeof *added);
    *added = (flow){.client = *client,
                    .relay = *relay,
                    .first_sequence = first_sequence,
                    .saw_handshake = opens,
                    .up = {.out = &self->out, .from_client = true},
                    .down = {.out = &self->out}};
    if (opens) {
        byte_stream_start(&added->up, first_sequence);
    }
    LIST_ADD(self->flows, added);
    return added;
}

/* The relay learns of a connection when the handshake ends, however long that took. */
static void announce(flow_table *self, flow *opened, uint64_t place) {
    char address[INET6_ADDRSTRLEN];
    inet_ntop(opened->client.version == 4 ? AF_INET : AF_INET6, opened->client.address, address,
              sizeof address);
    opened->announced = true;
    opened->up.connection = opened->down.connection = self->opened++;
    opened->up.time = opened->down.time = self->clock;
    timeline_add(&self->out, (event){.kind = EVENT_OPEN,
                                     .time = self->clock,
                                     .connection = opened->up.connection,
                                     .midway = !opened->saw_handshake,
                                     .bytes = address,
                                     .length = strlen(address),
                                     .place = place});
}

static void emit(flow_table *self, const flow *of, event_kind kind, uint64_t place) {
    timeline_add(&self->out, (event){.kind = kind,
                                     .time = self->clock,
                                     .connection = of->up.connection,
                                     .place = place,
                                     .reset = kind == EVENT_CLIENT_CLOSE || kind == EVENT_RELAY_CLOSE});
}

static void take_segment(flow_table *self, flow *of, const dated_segment *next, bool from_client) {
    const segment *piece = &next->piece;
    byte_stream *own = from_client ? &of->up : &of->down;
    byte_stream *other = from_client ? &of->down : &of->up;
    if ((piece->flags & SEGMENT_SYN) != 0) {
        byte_stream_start(own, piece->sequence + 1);
        return;
    }
    if ((piece->flags & SEGMENT_RST) != 0) {
        give_up(of, COPROTO_NEVER);
        if (of->announced && !own->ended) {
            emit(self, of, from_client ? EVENT_CLIENT_CLOSE : EVENT_RELAY_CLOSE, next->place);
        }
        own->ended = true;
        return;
    }
    if (!of->announced) {
        announce(self, of, next->place);
    }
    if ((piece->flags & SEGMENT_ACK) != 0) {
        byte_stream_start(other, piece->acknowledged);
        byte_stream_acknowledge(other, next);
    }
    if (from_client && piece->window_is_shut != of->stalled) {
        of->stalled = piece->window_is_shut;
        emit(self, of, of->stalled ? EVENT_STALL : EVENT_RESUME, next->place);
    }
    byte_stream_take(own, *next);
}

void flows_take(flow_table *self, dated_segment next) {
    bool from_client = next.piece.to.port == self->port;
    if (!from_client && next.piece.from.port != self->port) {
        return;
    }
    /* By the clock before this segment, which may be the first after a long outage of the capture. */
    coproto_time trusted = self->clock - HOLE_PATIENCE - COPROTO_SECOND;
    if (self->clock >= self->next_sweep) {
        sweep(self);
    }
    timeline_release(&self->out, trusted);
    self->clock = next.time > self->clock ? next.time : self->clock;
    flow *of = flow_of(self, &next.piece, from_client);
    if (of != NULL) {
        of->last_seen = self->clock;
        take_segment(self, of, &next, from_client);
    }
}

void flows_finish(flow_table *self) {
    self->clock = COPROTO_NEVER;
    while (self->flows.count > 0) {
        remove_flow(self, self->flows.count - 1);
    }
    timeline_release(&self->out, COPROTO_NEVER);
    free(self->flows.items);
    free(self->out.heap.items);
}
