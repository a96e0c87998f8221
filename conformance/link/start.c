/* Picks the transport for a target. */
#include "link/transport.h"

relay_link *link_start(const target *relay, text *error) {
    if (relay->kind != TARGET_SIMULATED) {
        return network_link_start(relay, error);
    }
    return relay->limits.transport == COPROTO_MESSAGES ? simulated_messages_start(relay)
                                                       : simulated_stream_start(relay);
}
