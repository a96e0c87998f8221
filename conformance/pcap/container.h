/* The frames of one pcap or pcapng file, which may be gzipped, or be several such files end to end. */
#ifndef PCAP_CONTAINER_H
#define PCAP_CONTAINER_H

#include "support/memory.h"

#include <coproto/limits.h>
#include <zlib.h>

typedef struct {
    unsigned link_type;
    coproto_time stamp; /* Unix time */
    const uint8_t *bytes;
    size_t captured, length; /* in the file, and on the wire */
} frame;

typedef struct {
    unsigned link_type;
    uint64_t ticks_a_second;
    int64_t offset; /* in seconds */
} capture_interface;

/* Set `in`, and zero the rest. */
typedef struct {
    gzFile in;
    /* Why it ended early, or NULL. Unless it is damaged too, only its last frame is lost. */
    const char *trouble;
    bool is_damaged;

    bool is_big_endian;
    size_t record_size; /* of a pcap's frame header; 0 in a pcapng */
    LIST(capture_interface) interfaces;
    LIST(uint8_t) block;
    uint64_t bytes_read;
} container;

bool container_has_magic(const uint8_t start[4]);
/* False at the end. The frame lasts until the next call. */
bool container_next(container *self, frame *next);
/* Closes `in` too. */
void container_close(container *self);

#endif
