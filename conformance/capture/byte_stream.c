#include "capture/byte_stream.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HELD = 1024, MOST_HELD_BYTES = 1 << 20 };

static int32_t distance(uint32_t from, uint32_t to) {
    return (int32_t)(to - from);
}

void byte_stream_start(byte_stream *self, uint32_t sequence) {
    if (!self->started) {
        self->started = true;
        self->next = self->reached = sequence;
    }
}

static void emit(byte_stream *self, event_kind if_client, event_kind if_relay, event happened) {
    happened.kind = self->from_client ? if_client : if_relay;
    happened.connection = self->connection;
    happened.time = self->time = happened.time > self->time ? happened.time : self->time;
    timeline_add(self->out, happened);
}

static void emit_gap(byte_stream *self, coproto_time until, uint64_t place) {
    emit(self, EVENT_SEND_GAP, EVENT_RECEIVE_GAP, (event){.until = until, .place = place});
}

/* For a segment that starts at or before `next`. */
static void give_out(byte_stream *self, const dated_segment *next) {
    const segment *piece = &next->piece;
    size_t known = self->next - piece->sequence;
    if (self->ended || known > piece->length) {
        return;
    }
    event happened = {.time = next->time, .place = next->place};
    if (known < piece->captured) {
        happened.bytes = piece->bytes + known;
        happened.length = piece->captured - known;
        emit(self, EVENT_SEND, EVENT_RECEIVE, happened);
    }
    if (known < piece->length && piece->captured < piece->length) {
        self->time = next->time > self->time ? next->time : self->time;
        emit_gap(self, self->time, next->place);
    }
    self->next = piece->sequence + (uint32_t)piece->length;
    if ((piece->flags & SEGMENT_FIN) != 0) {
        emit(self, EVENT_CLIENT_CLOSE, EVENT_RELAY_CLOSE, (event){.time = next->time, .place = next->place});
        self->ended = true;
    }
}

static void give_out_held(byte_stream *self) {
    size_t taken = 0;
    for (; taken < self->held.count &&
           (self->ended || distance(self->next, self->held.items[taken].piece.sequence) <= 0);
         taken++) {
        give_out(self, &self->held.items[taken]);
        self->held_bytes -= self->held.items[taken].piece.captured;
        free((char *)self->held.items[taken].piece.bytes);
    }
    if (taken > 0) {
        self->held.count -= taken;
        memmove(self->held.items, self->held.items + taken, self->held.count * sizeof(dated_segment));
    }
    self->has_hole = !self->ended && (self->held.count > 0 || distance(self->next, self->reached) > 0);
    if (self->held.count > 0 && taken > 0) {
        self->hole_seen = self->held.items[0].time;
        self->hole_place = self->held.items[0].place;
    }
}

static void note_hole(byte_stream *self, const dated_segment *proof) {
    if (!self->has_hole) {
        self->has_hole = true;
        self->hole_seen = proof->time;
        self->hole_place = proof->place;
    }
}

static void skip_hole(byte_stream *self) {
    bool has_more = self->held.count > 0;
    emit_gap(self, has_more ? self->held.items[0].time : self->last_acknowledged, self->hole_place);
    self->next = has_more ? self->held.items[0].piece.sequence : self->reached;
    give_out_held(self);
}

static void hold(byte_stream *self, dated_segment next) {
    note_hole(self, &next);
    next.piece.bytes = memory_copy(next.piece.bytes, next.piece.captured);
    self->held_bytes += next.piece.captured;
    LIST_ADD(self->held, next);
    size_t at = self->held.count - 1;
    for (; at > 0 && distance(next.piece.sequence, self->held.items[at - 1].piece.sequence) > 0; at--) {
        self->held.items[at] = self->held.items[at - 1];
    }
    self->held.items[at] = next;
    while (self->held.count > MOST_HELD || self->held_bytes > MOST_HELD_BYTES) {
        skip_hole(self);
    }
}

void byte_stream_take(byte_stream *self, dated_segment next) {
    if (self->ended || (next.piece.length == 0 && (next.piece.flags & SEGMENT_FIN) == 0)) {
        return;
    }
    byte_stream_start(self, next.piece.sequence);
    if (distance(self->next, next.piece.sequence) > 0) {
        hold(self, next);
        return;
    }
    /* Perhaps only the capture had it out of order, and the relay has had it since the hole showed. */
    if (self->has_hole && self->from_client && next.time - self->hole_seen < COPROTO_SECOND &&
        self->hole_seen < next.time) {
        next.time = self->hole_seen;
    }
    give_out(self, &next);
    give_out_held(self);
}

void byte_stream_acknowledge(byte_stream *self, const dated_segment *answer) {
    if (self->started && !self->ended && distance(self->next, answer->piece.acknowledged) > 0) {
        if (!self->has_hole || distance(self->reached, answer->piece.acknowledged) > 0) {
            self->reached = answer->piece.acknowledged;
            self->last_acknowledged = answer->time;
        }
        note_hole(self, answer);
    }
}

void byte_stream_give_up(byte_stream *self, coproto_time moment) {
    while (self->has_hole && self->hole_seen < moment) {
        skip_hole(self);
    }
}
