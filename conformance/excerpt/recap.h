/* The few events of a capture's past that still matter: who is there, and what each last said. */
#ifndef EXCERPT_RECAP_H
#define EXCERPT_RECAP_H

#include "transcript/line_cutter.h"

#include <coproto/packet.h>

typedef struct {
    event happened; /* a line has its LF */
    uint64_t serial;
    int role;               /* a later event of the same role replaces it */
    coproto_type type;      /* of a line */
    bool ends_introduction; /* it is the connection's first usable line, or its open if it has sent none */
    bool is_rejected;
    double sequence;
} recap_entry;

typedef LIST(recap_entry) recap_entries;

/* Zeroed, it is empty. It forgets a connection once that has closed. */
typedef struct {
    LIST(recap_entries *) by_connection;
    uint64_t taken;
} recap;

void recap_take(recap *self, const wire_line *line);
/* In the order in which they came, and borrowing their bytes. Release them with free(entries.items). */
recap_entries recap_in_order(const recap *self);
void recap_free(recap *self);

#endif
