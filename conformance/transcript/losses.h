/* Unreliable packets that did not arrive. One that fails to arrive shows nothing, but each that does so adds
 * to the evidence against the relay. docs/delivery.md has the method. */
#ifndef TRANSCRIPT_LOSSES_H
#define TRANSCRIPT_LOSSES_H

#include "support/memory.h"

#include <coproto/rules.h>

/* The library sends a longer message reliably, whatever its sender asks for. */
enum { LONGEST_UNRELIABLE_MESSAGE = 16500 };

/* It has the same name in every play of a scenario. */
typedef struct {
    uint64_t place;
    uint64_t serial; /* tells apart those of one place, sender and recipient */
    uint32_t sender, recipient;
} packet_name;

typedef struct {
    packet_name name;
    coproto_rule rule; /* that is broken unless it was lost */
    double evidence;
} possible_loss;

typedef LIST(possible_loss) loss_list;

/* In bits: -log2 of the chance that a poor network loses the copy of a packet of that length, on one of so
 * many unreliable hops. */
double loss_evidence(size_t length, unsigned hops);
/* NULL if the list lacks it. */
const possible_loss *loss_find(const loss_list *list, packet_name name);
/* The list keeps only the first thousand or so. */
void loss_add(loss_list *list, possible_loss loss);

#endif
