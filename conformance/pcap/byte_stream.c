#include "pcap/byte_stream.h"

#include <stdlib.h>

enum { MOST_HELD = 1024, MOST_HELD_BYTES = 1 << 20, MOST_PROOFS = 256, WIDEST_WINDOW = 16 << 20 };

void byte_stream_start(byte_stream *self, uint32_t sequence) {
    if (!self->started) {
        self->started = true;
        self->next = self->reached = sequence;
    }
}

static void emit(byte_stream *self, event_kind if_client, event_kind if_relay, event *happened) {
    happened->kind = self->from_client ? if_client : if_relay;
    happened->connection = self->connection;
    happened->time = self->time = happened->time > self->time ? happened->time : self->time;
    self->ends_in_gap = if_client == EVENT_SEND_GAP;
    timeline_add(self->out, happened);
}

void byte_stream_add_gap(byte_stream *self, coproto_time until, uint64_t place) {
    emit(self, EVENT_SEND_GAP, EVENT_RECEIVE_GAP, &(event){.until = until, .place = place});
}

/* Bytes come before their acknowledgement, whatever their timestamp says. */
static coproto_time true_time(byte_stream *self, const segment *piece) {
    size_t passed = 0;
    while (passed < self->proofs.count &&
           sequence_distance(segment_reach(piece), self->proofs.items[passed].reach) < 0) {
        passed++;
    }
    if (passed > 0) {
        self->proofs.count -= passed;
        memmove(self->proofs.items, self->proofs.items + passed, self->proofs.count * sizeof(early_proof));
    }
    return self->proofs.count > 0 && self->proofs.items[0].time <= piece->time
               ? self->proofs.items[0].time - 1
               : piece->time;
}

/* For a segment that starts at or before `next`. */
static void give_out(byte_stream *self, const segment *piece) {
    size_t known = self->next - piece->sequence;
    if (self->ended || known > piece->length) {
        return;
    }
    event happened = {.time = true_time(self, piece), .place = piece->place};
    if (known < piece->captured) {
        happened.bytes = piece->bytes + known;
        happened.length = piece->captured - known;
        /* What is left of a segment that was cut short is seldom a whole line. */
        *(piece->captured < piece->length ? &self->count->missing : &self->count->read) += happened.length;
        emit(self, EVENT_SEND, EVENT_RECEIVE, &happened);
    }
    if (known < piece->length && piece->captured < piece->length) {
        self->time = happened.time > self->time ? happened.time : self->time;
        self->count->missing += piece->length - (known > piece->captured ? known : piece->captured);
        byte_stream_add_gap(self, self->time, piece->place);
    }
    self->next = piece->sequence + (uint32_t)piece->length;
    if (segment_has(piece, SEGMENT_FIN)) {
        emit(self, EVENT_CLIENT_CLOSE, EVENT_RELAY_CLOSE,
             &(event){.time = happened.time, .place = piece->place});
        self->ended = true;
    }
}

static void give_out_held(byte_stream *self) {
    size_t taken = 0;
    for (; taken < self->held.count &&
           (self->ended || sequence_distance(self->next, self->held.items[taken].sequence) <= 0);
         taken++) {
        give_out(self, &self->held.items[taken]);
        self->held_bytes -= self->held.items[taken].captured;
        free((char *)self->held.items[taken].bytes);
    }
    if (taken > 0) {
        self->held.count -= taken;
        memmove(self->held.items, self->held.items + taken, self->held.count * sizeof(segment));
    }
    self->has_hole =
        !self->ended && (self->held.count > 0 || sequence_distance(self->next, self->reached) > 0);
    if (self->held.count > 0 && taken > 0) {
        self->hole_seen = self->held.items[0].time;
        self->hole_place = self->held.items[0].place;
    } else if (self->held.count == 0) {
        /* Where one direction is late throughout, there is always some hole, but never an old one. */
        self->hole_seen = self->time > self->hole_seen ? self->time : self->hole_seen;
    }
}

static void note_hole(byte_stream *self, const segment *proof) {
    if (!self->has_hole) {
        self->has_hole = true;
        self->hole_seen = proof->time;
        self->hole_place = proof->place;
    }
}

static void skip_hole(byte_stream *self) {
    bool has_more = self->held.count > 0;
    uint32_t end = has_more ? self->held.items[0].sequence : self->reached;
    byte_stream_add_gap(self, has_more ? self->held.items[0].time : self->reached_at, self->hole_place);
    self->count->missing += end - self->next;
    self->next = end;
    give_out_held(self);
}

static void hold(byte_stream *self, segment piece) {
    note_hole(self, &piece);
    piece.bytes = memory_copy(piece.bytes, piece.captured);
    self->held_bytes += piece.captured;
    LIST_ADD(self->held, piece);
    size_t at = self->held.count - 1;
    for (; at > 0 && sequence_distance(piece.sequence, self->held.items[at - 1].sequence) > 0; at--) {
        self->held.items[at] = self->held.items[at - 1];
    }
    self->held.items[at] = piece;
    while (self->held.count > MOST_HELD || self->held_bytes > MOST_HELD_BYTES) {
        skip_hole(self);
    }
}

static bool is_past_window(const byte_stream *self, uint32_t sequence) {
    return sequence_distance(self->next, sequence) > WIDEST_WINDOW &&
           sequence_distance(self->reached, sequence) > WIDEST_WINDOW;
}

void byte_stream_take(byte_stream *self, segment piece) {
    /* A keep-alive probe repeats the last sequence number, and may put any byte there. */
    bool may_be_probe = piece.length <= 1 && !segment_has(&piece, SEGMENT_FIN);
    if (self->ended || (self->started ? is_past_window(self, piece.sequence) : may_be_probe)) {
        return;
    }
    byte_stream_start(self, piece.sequence);
    if (segment_reach(&piece) == piece.sequence) {
        byte_stream_note_reach(self, piece.sequence, &piece);
        return;
    }
    if (sequence_distance(self->next, piece.sequence) > 0) {
        hold(self, piece);
        return;
    }
    /* Perhaps only the capture had it out of order, and the relay has had it since the bytes after it showed.
     */
    coproto_time overtaken =
        self->from_client && self->held.count > 0 ? self->held.items[0].time : piece.time;
    if (overtaken < piece.time && piece.time - overtaken < COPROTO_SECOND) {
        piece.time = overtaken;
    }
    give_out(self, &piece);
    give_out_held(self);
}

void byte_stream_note_reach(byte_stream *self, uint32_t reach, const segment *proof) {
    if (self->ended || (self->started && sequence_distance(self->next, reach) <= 0)) {
        return;
    }
    if (!self->has_hole || sequence_distance(self->reached, reach) > 0) {
        self->reached = reach;
        self->reached_at = proof->time;
        if (self->proofs.count < MOST_PROOFS) {
            LIST_ADD(self->proofs, (early_proof){reach, proof->time});
        }
    }
    if (self->started) {
        note_hole(self, proof);
    }
}

bool byte_stream_is_next(const byte_stream *self, uint32_t sequence) {
    return !self->started || sequence == self->next || (self->has_hole && sequence == self->reached) ||
           (self->held.count > 0 && sequence == segment_reach(&self->held.items[self->held.count - 1]));
}

void byte_stream_give_up(byte_stream *self, coproto_time moment) {
    while (self->has_hole && self->hole_seen < moment) {
        skip_hole(self);
    }
}

void byte_stream_free(byte_stream *self) {
    free(self->held.items);
    free(self->proofs.items);
}
