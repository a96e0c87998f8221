#include "transcript/losses.h"

#include <math.h>

/* Of datagrams, on the poorest network that the evidence allows for. */
enum { WORST_LOSS_PERCENT = 10 };
enum { DATAGRAM_PAYLOAD = 1100, MOST_LISTED = 1024 };

double loss_evidence(size_t length, unsigned hops) {
    /* A copy may grow on its way. */
    size_t size = length * 3 / 2 < LONGEST_UNRELIABLE_MESSAGE ? length * 3 / 2 : LONGEST_UNRELIABLE_MESSAGE;
    size_t datagrams = hops * (1 + size / DATAGRAM_PAYLOAD);
    return -log2(1 - pow(1 - WORST_LOSS_PERCENT / 100.0, (double)datagrams));
}

const possible_loss *loss_find(const loss_list *list, packet_name name) {
    for (size_t i = 0; i < list->count; i++) {
        packet_name listed = list->items[i].name;
        if (listed.place == name.place && listed.serial == name.serial && listed.sender == name.sender &&
            listed.recipient == name.recipient) {
            return &list->items[i];
        }
    }
    return NULL;
}

void loss_add(loss_list *list, possible_loss loss) {
    if (list->count < MOST_LISTED) {
        LIST_ADD(*list, loss);
    }
}
