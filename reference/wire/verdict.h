/* Collects rulings into a packet's fate and issues. */
#ifndef COPROTO_WIRE_VERDICT_H
#define COPROTO_WIRE_VERDICT_H

#include "coproto/descriptor.h"

/* The packet, or one of its entries, that rulings are about. */
typedef struct {
    coproto_packet *packet;
    coproto_record *record;
    bool by_relay_rules;
    bool muted; /* decode only: the members are not what decides */
} subject;

/* Raises the fate, and lists an issue if the ruling asks for one. `name` is a member's, or NULL. */
void coproto_pass_ruling(const subject *about, coproto_ruling ruling, const char *name, const char *message,
                         size_t position);

/* Keeps the first that a client's packet has. */
void coproto_note_mistyped(const subject *about, const char *name, const char *message);

#endif
