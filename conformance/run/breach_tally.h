/* What the lanes of a run have found broken so far. It saves tries, and never names a finding. Zeroed, it is
 * empty. Any thread may use it. */
#ifndef RUN_BREACH_TALLY_H
#define RUN_BREACH_TALLY_H

#include "transcript/finding.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool is_confirmed[COPROTO_RULE_LIMIT];
    atomic_bool loses_packets;     /* a confirmed finding had waited out the deadline */
    atomic_bool has_hang_vanished; /* a hang did not come back */
    atomic_uint outages;           /* crashes and hangs */
    atomic_uint restarts;          /* to get rid of the state that a failure left */
} breach_tally;

static inline void breach_tally_confirm(breach_tally *tally, const finding_list *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        tally->is_confirmed[findings->items[i].rule] = true;
        if (findings->items[i].overdue) {
            tally->loses_packets = true;
        }
    }
}

#endif
