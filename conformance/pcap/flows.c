#include "pcap/flows.h"

#include "pcap/relay_choice.h"
#include "pcap/sender_clock.h"

#include <stdlib.h>

enum { MOST_BYTES_ON_SYN = 65535 };

/* A connection that has been silent since a gap, while others were busy for this long, ended in that gap. */
#define LOST_AFTER (120 * COPROTO_SECOND)
#define PAUSE COPROTO_SECOND

typedef struct {
    byte_stream bytes;
    sender_clock clock;
    bool saw_syn;
    uint32_t first_sequence;
    coproto_time stray_reset; /* one that was out of place, and that nothing has followed yet; or 0 */
} direction;

struct flow {
    flow_entry entry;
    segment_end client;
    direction up, down;
    segment early_bytes; /* those of the client's SYN, which it owns */
    bool is_midway, is_copy, announced, stalled, is_watched;
    coproto_time last_seen, busy_time_then;
    uint64_t last_place;
};

static bool has_ended(const flow *each) {
    return each->up.bytes.ended || each->down.bytes.ended;
}

static bool is_open(const flow *each) {
    return each->announced && !has_ended(each);
}

static void emit(flow_table *self, const flow *of, event happened) {
    happened.time = self->clock;
    happened.connection = of->up.bytes.connection;
    happened.place = of->last_place;
    timeline_add(&self->out, &happened);
}

/* What may have been a close becomes a gap, which lasts until that side sends more. */
static void give_up(const flow_table *self, flow *each, coproto_time moment) {
    direction *sides[] = {&each->up, &each->down};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        direction *side = sides[i];
        byte_stream_give_up(&side->bytes, moment);
        bool was_reset = side->stray_reset != 0 && side->stray_reset < moment;
        bool is_silent = self->lacks_closes && side == &each->up && each->last_seen < moment;
        if ((was_reset || is_silent) && is_open(each) && !side->bytes.ends_in_gap) {
            byte_stream_add_gap(&side->bytes, each->last_seen, each->last_place);
        }
        side->stray_reset = was_reset ? 0 : side->stray_reset;
    }
}

static bool needs_watching(const flow_table *self, const flow *each) {
    return each->up.bytes.has_hole || each->down.bytes.has_hole ||
           (is_open(each) &&
            (self->lacks_closes || each->up.stray_reset != 0 || each->down.stray_reset != 0 ||
             each->up.bytes.ends_in_gap || each->down.bytes.ends_in_gap));
}

static void remove_flow(flow_table *self, flow *gone) {
    give_up(self, gone, COPROTO_NEVER);
    /* Its end was not captured. */
    if (is_open(gone) && self->clock != COPROTO_NEVER) {
        byte_stream_add_gap(&gone->up.bytes, self->clock, gone->last_place);
        emit(self, gone, (event){.kind = EVENT_CLIENT_CLOSE});
    }
    for (size_t i = self->watched.count; gone->is_watched && i-- > 0;) {
        if (self->watched.items[i] == gone) {
            self->watched.items[i] = self->watched.items[--self->watched.count];
            gone->is_watched = false;
        }
    }
    byte_stream_free(&gone->up.bytes);
    byte_stream_free(&gone->down.bytes);
    free((char *)gone->early_bytes.bytes);
    flow_map_remove(&self->flows, &gone->entry);
    free(gone);
}

static void sweep(flow_table *self) {
    self->next_sweep = self->clock + COPROTO_SECOND / 4;
    for (size_t i = self->watched.count; i-- > 0;) {
        flow *each = self->watched.items[i];
        give_up(self, each, self->clock - HOLE_PATIENCE);
        bool is_lost = needs_watching(self, each) && each->busy_time_then < self->busy_time - LOST_AFTER;
        if (is_lost || !needs_watching(self, each)) {
            self->watched.items[i] = self->watched.items[--self->watched.count];
            each->is_watched = false;
        }
        if (is_lost) {
            remove_flow(self, each);
        }
    }
}

/* A SYN into an open connection is ignored (RFC 5961), unless the relay answers it with one of its own. */
static bool starts_another(const flow_table *self, const flow *of, const segment *piece, bool from_client) {
    const direction *own = from_client ? &of->up : &of->down;
    bool is_long_over = has_ended(of) && of->last_seen < self->clock - HOLE_PATIENCE;
    if (!segment_has(piece, SEGMENT_SYN) ||
        (own->saw_syn && own->first_sequence == piece->sequence && !is_long_over)) {
        return false;
    }
    if (from_client) {
        bool was_answered =
            of->down.saw_syn && !of->up.saw_syn && of->up.first_sequence - piece->sequence <= piece->length;
        return !was_answered && !is_open(of);
    }
    bool is_answer =
        !own->saw_syn && of->up.saw_syn && piece->acknowledged - of->up.first_sequence <= MOST_BYTES_ON_SYN;
    bool is_stray = is_open(of) && sequence_distance(of->up.bytes.next, piece->acknowledged) == 0;
    return segment_has(piece, SEGMENT_ACK) && !is_answer && !is_stray;
}

/* NULL if the segment belongs to no connection, and starts none. */
static flow *flow_of(flow_table *self, const segment *piece, bool from_client) {
    flow *known = (flow *)flow_map_find(&self->flows, piece);
    if (known != NULL && !starts_another(self, known, piece, from_client)) {
        return known;
    }
    if (known != NULL) {
        remove_flow(self, known);
    } else if (!segment_has(piece, SEGMENT_SYN) && (piece->length <= 1 || segment_has(piece, SEGMENT_RST))) {
        return NULL;
    } else if (flow_map_is_full(&self->flows)) {
        remove_flow(self, (flow *)self->flows.oldest);
    }
    flow *added = memory_new(sizeof *added);
    *added = (flow){.client = from_client ? piece->from : piece->to,
                    .up.bytes = {&self->out, &self->from_clients, .from_client = true},
                    .down.bytes = {&self->out, &self->from_relay, .from_client = false},
                    .is_copy = number_map_get(self->copies, flow_hash(&piece->from, &piece->to)) != 0};
    flow_map_add(&self->flows, &added->entry, piece);
    return added;
}

/* The relay learns of a connection when the handshake ends, however long that took. */
static void announce(flow_table *self, flow *opened, const segment *first) {
    bool greets = segment_contains(first, "\"welcome\"") || segment_contains(first, "\"hello\"");
    text address = {0};
    text_add_address(&address, &opened->client);
    opened->announced = true;
    opened->is_midway = !opened->up.saw_syn && !opened->down.saw_syn && !(self->lacks_handshakes && greets);
    opened->up.bytes.connection = opened->down.bytes.connection = self->opened++;
    opened->up.bytes.time = opened->down.bytes.time = self->clock;
    emit(self, opened,
         (event){.kind = EVENT_OPEN,
                 .midway = opened->is_midway,
                 .bytes = address.bytes,
                 .length = address.length});
    text_free(&address);
    if (opened->early_bytes.length > 0) {
        byte_stream_take(&opened->up.bytes, opened->early_bytes);
    }
}

static void take_syn(flow *of, direction *own, const segment *piece) {
    if (own->saw_syn || (of->announced && own == &of->up)) {
        return;
    }
    own->saw_syn = true;
    own->first_sequence = piece->sequence;
    byte_stream_start(&own->bytes, piece->sequence);
    if (own == &of->up) {
        of->early_bytes = *piece;
        of->early_bytes.bytes = memory_copy(piece->bytes, piece->captured);
    } else if (!of->up.saw_syn) {
        of->up.first_sequence = piece->acknowledged;
    }
}

static void take_reset(flow_table *self, flow *of, direction *own, const segment *piece) {
    if (of->announced && !byte_stream_is_next(&own->bytes, piece->sequence)) {
        own->stray_reset = own->stray_reset != 0 ? own->stray_reset : self->clock;
        return;
    }
    byte_stream_give_up(&own->bytes, COPROTO_NEVER);
    if (of->announced && !own->bytes.ended) {
        emit(self, of,
             (event){.kind = own == &of->up ? EVENT_CLIENT_CLOSE : EVENT_RELAY_CLOSE, .reset = true});
    }
    own->bytes.ended = of->announced;
}

static void take_segment(flow_table *self, flow *of, direction *own, const segment *piece) {
    direction *other = own == &of->up ? &of->down : &of->up;
    if (segment_has(piece, SEGMENT_RST)) {
        take_reset(self, of, own, piece);
        return;
    }
    if (segment_has(piece, SEGMENT_SYN)) {
        take_syn(of, own, piece);
        if (own == &of->up || piece->length == 0 || piece->sequence != own->first_sequence) {
            return;
        }
    }
    own->stray_reset = 0;
    if (of->down.saw_syn) {
        byte_stream_start(&of->up.bytes, of->up.first_sequence);
    }
    if (!of->announced) {
        announce(self, of, piece);
    }
    /* Without the end of a handshake, the first acknowledgement may be past bytes that are yet to come. */
    if (segment_has(piece, SEGMENT_ACK) && (of->is_midway || !self->lacks_handshakes)) {
        byte_stream_start(&other->bytes, piece->acknowledged);
    }
    if (segment_has(piece, SEGMENT_ACK)) {
        byte_stream_note_reach(&other->bytes, piece->acknowledged, piece);
    }
    if (own == &of->up && piece->window_is_shut != of->stalled) {
        of->stalled = piece->window_is_shut;
        emit(self, of, (event){.kind = of->stalled ? EVENT_STALL : EVENT_RESUME});
    }
    byte_stream_take(&own->bytes, *piece);
}

static void check_pause(flow_table *self, direction *own, const segment *piece) {
    bool spans_pause = own->clock.last_time < self->pause_ended;
    if (sender_clock_take(&own->clock, piece) > PAUSE && spans_pause) {
        timeline_add(&self->out, &(event){.kind = EVENT_END,
                                          .time = self->pause_ended - 2,
                                          .follows_clock_jump = true,
                                          .place = piece->place});
        self->pause_ended = 0;
    }
}

void flows_take(flow_table *self, const segment *piece, bool from_client) {
    /* By the clock before this segment, which may be the first after a long outage of the capture. */
    coproto_time trusted = self->clock - HOLE_PATIENCE - COPROTO_SECOND;
    if (self->clock >= self->next_sweep) {
        sweep(self);
    }
    timeline_release(&self->out, trusted);
    self->pause_ended = piece->time > self->clock + PAUSE ? piece->time : self->pause_ended;
    coproto_time step = piece->time > self->clock ? piece->time - self->clock : 0;
    self->clock += step;
    self->busy_time += step < PAUSE ? step : PAUSE;
    flow *of = flow_of(self, piece, from_client);
    if (of == NULL || of->is_copy) {
        return;
    }
    direction *own = from_client ? &of->up : &of->down;
    of->last_seen = self->clock;
    of->busy_time_then = self->busy_time;
    of->last_place = piece->place;
    check_pause(self, own, piece);
    take_segment(self, of, own, piece);
    if (!of->is_watched && needs_watching(self, of)) {
        of->is_watched = true;
        LIST_ADD(self->watched, of);
    }
}

void flows_finish(flow_table *self) {
    self->clock = COPROTO_NEVER;
    self->watched.count = 0;
    while (self->flows.count > 0) {
        remove_flow(self, (flow *)self->flows.oldest);
    }
    timeline_release(&self->out, COPROTO_NEVER);
    time_queue_free(&self->out.held);
    free(self->flows.buckets);
    free(self->watched.items);
}
