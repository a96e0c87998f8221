/* What a relay has for one client and has not written yet. Only the lines of one type and sender keep their
 * order. Zeroed, it is empty. */
#ifndef TESTS_ORDERS_OUTBOX_H
#define TESTS_ORDERS_OUTBOX_H

#include "delay_line.h"

#include <coproto/packet.h>

typedef struct {
    coproto_type type;
    uint32_t sender;
    text lines;
} outbox_queue;

typedef LIST(outbox_queue) outbox;

/* `sender` is 0 for the relay's own packets. */
void outbox_add(outbox *box, coproto_type type, uint32_t sender, const char *line, size_t length);
/* Writes the queues all at once, in a random order but for `welcome`. */
void outbox_flush(outbox *box, delay_line *to_client, coproto_time now);
void outbox_free(outbox *box);

#endif
