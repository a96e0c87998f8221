/* The TCP connections to one relay, as a transcript. */
#ifndef PCAP_FLOWS_H
#define PCAP_FLOWS_H

#include "pcap/byte_stream.h"
#include "pcap/flow_map.h"
#include "support/number_map.h"

typedef struct flow flow;

/* Set the first four members, and zero the rest. */
typedef struct {
    timeline out;
    const number_map *copies; /* the connections to pass over, by flow_hash */
    bool lacks_closes;        /* so any connection that falls silent may have ended */
    bool lacks_handshakes;    /* so one that starts with a greeting is new */

    flow_map flows;
    LIST(flow *) watched; /* those that time alone can change */
    uint32_t opened;
    byte_count from_clients, from_relay;
    coproto_time clock, next_sweep;
    coproto_time busy_time;   /* the clock without its pauses, which may be jumps */
    coproto_time pause_ended; /* the last time that nothing had come for a while, unless that was a jump */
} flow_table;

/* The segments come in the order of their times. */
void flows_take(flow_table *self, const segment *piece, bool from_client);
/* Gives out all that is held, and frees it. */
void flows_finish(flow_table *self);

#endif
