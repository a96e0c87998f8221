/* TCP segments, out of captured frames. */
#ifndef CAPTURE_SEGMENT_H
#define CAPTURE_SEGMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SEGMENT_FIN = 1, SEGMENT_SYN = 2, SEGMENT_RST = 4, SEGMENT_ACK = 16 };

typedef struct {
    uint8_t address[16]; /* IPv4 is padded with zeros */
    uint16_t port;
    uint16_t version;
} segment_end;

typedef struct {
    segment_end from, to;
    uint32_t sequence, acknowledged;
    unsigned flags;
    bool window_is_shut;
    const char *bytes;
    size_t captured; /* of the payload; the snap length may have cut off the rest */
    size_t length;
} segment;

bool segment_link_is_known(int link_type);
/* False for a frame that holds no TCP header. `length` is the frame's on the wire. */
bool segment_parse(int link_type, const uint8_t *frame, size_t captured, size_t length, segment *parsed);

#endif
