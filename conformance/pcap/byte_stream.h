/* One direction of a TCP connection, put together from segments in any order. */
#ifndef PCAP_BYTE_STREAM_H
#define PCAP_BYTE_STREAM_H

#include "pcap/segment.h"
#include "pcap/timeline.h"

/* How long a retransmission is waited for. */
#define HOLE_PATIENCE (3 * COPROTO_SECOND)

typedef struct {
    uint64_t read, missing;
} byte_count;

typedef struct {
    uint32_t reach;
    coproto_time time;
} early_proof;

/* Set the first three members, and zero the rest. */
typedef struct {
    timeline *out;
    byte_count *count;
    bool from_client;
    uint32_t connection;
    bool started, ended;
    bool ends_in_gap;  /* which may hide its close */
    uint32_t next;     /* the sequence number of the first byte not yet given out */
    uint32_t reached;  /* the furthest that is known to have been sent */
    coproto_time time; /* of its last event */
    bool has_hole;
    coproto_time hole_seen, reached_at;
    uint64_t hole_place;
    LIST(early_proof) proofs; /* that bytes were sent by a time, which came before those bytes */
    LIST(segment) held;       /* beyond the hole, in order */
    size_t held_bytes;
} byte_stream;

void byte_stream_start(byte_stream *self, uint32_t sequence);
void byte_stream_take(byte_stream *self, segment piece);
/* The segment, of either side, shows that all before `reach` had been sent. */
void byte_stream_note_reach(byte_stream *self, uint32_t reach, const segment *proof);
/* Whether a reset with that number is in its place, and so surely ends the connection (RFC 5961). */
bool byte_stream_is_next(const byte_stream *self, uint32_t sequence);
/* Makes gaps of the holes that were seen before `moment`. */
void byte_stream_give_up(byte_stream *self, coproto_time moment);
/* From its last event on, the capture may lack something of it. */
void byte_stream_add_gap(byte_stream *self, coproto_time until, uint64_t place);
/* Give it up first. */
void byte_stream_free(byte_stream *self);

#endif
