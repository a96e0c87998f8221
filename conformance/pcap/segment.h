/* TCP segments, out of captured frames. */
#ifndef PCAP_SEGMENT_H
#define PCAP_SEGMENT_H

#include "pcap/container.h"

#include <string.h>

enum { SEGMENT_FIN = 1, SEGMENT_SYN = 2, SEGMENT_RST = 4, SEGMENT_ACK = 16 };

typedef struct {
    uint8_t address[16]; /* IPv4 is padded with zeros */
    uint16_t port;
    uint16_t version;
} segment_end;

typedef struct {
    segment_end from, to;
    uint32_t sequence; /* of its first byte, so one past that of a SYN */
    uint32_t acknowledged;
    unsigned flags;
    bool window_is_shut;
    uint32_t tick; /* of the sender's own clock (RFC 7323), or 0 */
    const char *bytes;
    size_t captured; /* of the payload; the snap length may have cut off the rest */
    size_t length;
    coproto_time time;
    uint64_t place;
} segment;

typedef enum {
    FRAME_TCP,
    FRAME_UDP,
    FRAME_OTHER,
    FRAME_UNKNOWN_LINK,
    FRAME_CUT_SHORT,
    FRAME_KINDS
} frame_kind;

/* Looks inside VLANs and tunnels. It sets no place, and the rest only for FRAME_TCP. */
frame_kind segment_parse(const frame *whole, segment *parsed);

static inline bool segment_has(const segment *piece, unsigned any_flag) {
    return (piece->flags & any_flag) != 0;
}

static inline bool segment_contains(const segment *piece, const char *word) {
    return memmem(piece->bytes, piece->captured, word, strlen(word)) != NULL;
}

/* The sequence number after it. */
static inline uint32_t segment_reach(const segment *piece) {
    return piece->sequence + (uint32_t)piece->length + segment_has(piece, SEGMENT_FIN);
}

static inline int32_t sequence_distance(uint32_t from, uint32_t to) {
    return (int32_t)(to - from);
}

static inline bool ends_are_same(const segment_end *one, const segment_end *other) {
    return memcmp(one, other, sizeof *one) == 0;
}

#endif
