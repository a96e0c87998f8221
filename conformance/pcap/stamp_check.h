/* Holds one connection's timestamps against the order that its sequence and acknowledgement numbers give. */
#ifndef PCAP_STAMP_CHECK_H
#define PCAP_STAMP_CHECK_H

#include "pcap/segment.h"

/* Of one direction. Zeroed, it has seen nothing. */
typedef struct {
    /* The most by which its bytes are stamped later than their acknowledgement, up to a small step. The
     * second counts only where the acknowledgement is stored first, too. */
    coproto_time lateness, stored_lateness;
    uint64_t late_samples, very_late; /* how often the second was measured, and was more than that */
    bool runs_backward;               /* bytes that follow others are stamped before them */
    uint64_t segments, answers;

    uint32_t reach, awaited;
    coproto_time reached_at, awaited_at; /* the second is 0 unless unseen bytes have been acknowledged */
} stamp_check;

void stamp_check_take(stamp_check *own, stamp_check *other, const segment *piece);
void stamp_check_add(stamp_check *sum, const stamp_check *more);

#endif
