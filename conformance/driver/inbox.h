/* The lines that a client has received and no expectation has taken yet. */
#ifndef DRIVER_INBOX_H
#define DRIVER_INBOX_H

#include "support/memory.h"

#include <coproto/packet.h>

typedef struct {
    char *line;
    size_t length;
    uint64_t serial; /* rises in the order of arrival, across all clients */
    bool is_typed;   /* it has been parsed once, so `type` is known */
    coproto_type type;
} arrival;

/* Zeroed, it is empty. Past a few thousand lines or a few megabytes, it forgets the oldest. */
typedef struct {
    LIST(arrival) lines;
    size_t bytes;
} inbox;

/* The result lasts until the inbox next changes. */
arrival *inbox_add(inbox *box, const char *line, size_t length, uint64_t serial);
void inbox_remove(inbox *box, const arrival *taken);
/* The index of the first line whose serial is at least this. */
size_t inbox_first_from(const inbox *box, uint64_t serial);
void inbox_free(inbox *box);

/* Parses a line, unless it is already known not to be of that type; COPROTO_NO_PACKET stands for any.
 * Returns whether it is a JSON packet of that type, and only then must the packet be freed. */
bool arrival_parse(arrival *received, coproto_type type, coproto_packet *packet);

#endif
