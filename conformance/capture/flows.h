/* The TCP connections to one port, as a transcript. */
#ifndef CAPTURE_FLOWS_H
#define CAPTURE_FLOWS_H

#include "capture/byte_stream.h"

typedef struct flow flow;

/* Set the first two members, and zero the rest. */
typedef struct {
    uint16_t port;
    timeline out;
    LIST(flow *) flows;
    uint32_t opened;
    coproto_time clock, next_sweep;
} flow_table;

void flows_take(flow_table *self, dated_segment next);
/* Gives out all that is held, and frees it. */
void flows_finish(flow_table *self);

#endif
