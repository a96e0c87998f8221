/* Picks the transport for a target. */
#include "link/transport.h"

relay_link *link_start(const target *relay, text *error) {
    return relay->kind == TARGET_SIMULATED ? simulated_link_start(relay) : tcp_link_start(relay, error);
}
