/* One direction of a TCP connection, put together from segments in any order. */
#ifndef CAPTURE_BYTE_STREAM_H
#define CAPTURE_BYTE_STREAM_H

#include "capture/segment.h"
#include "capture/timeline.h"

/* How long a retransmission is waited for. */
#define HOLE_PATIENCE (3 * COPROTO_SECOND)

typedef struct {
    segment piece;
    coproto_time time;
    uint64_t place;
} dated_segment;

typedef struct {
    timeline *out;
    uint32_t connection;
    bool from_client;
    bool started, ended;
    uint32_t next;     /* the sequence number of the first byte not yet given out */
    uint32_t reached;  /* the furthest that the other side has acknowledged */
    coproto_time time; /* of its last event */
    bool has_hole;
    coproto_time hole_seen, last_acknowledged;
    uint64_t hole_place;
    LIST(dated_segment) held; /* beyond the hole, in order */
    size_t held_bytes;
} byte_stream;

void byte_stream_start(byte_stream *self, uint32_t sequence);
void byte_stream_take(byte_stream *self, dated_segment next);
void byte_stream_acknowledge(byte_stream *self, const dated_segment *answer);
/* Makes gaps of the holes that were seen before `moment`. */
void byte_stream_give_up(byte_stream *self, coproto_time moment);

#endif
