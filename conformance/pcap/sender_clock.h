/* The clock that a TCP sender puts in its segments (RFC 7323). It never steps, so it can belie the capture's.
 */
#ifndef PCAP_SENDER_CLOCK_H
#define PCAP_SENDER_CLOCK_H

#include "pcap/segment.h"

/* Zeroed, it has seen no tick. */
typedef struct {
    uint32_t first_tick, last_tick;
    coproto_time first_time, last_time;
} sender_clock;

/* Returns by how much, at least, the capture's clock has run ahead of the sender's since its last segment. */
coproto_time sender_clock_take(sender_clock *self, const segment *piece);

#endif
