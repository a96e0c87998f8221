/* The server of each transport, as server_start describes it. `config` lacks only the callbacks. */
#ifndef SERVE_TRANSPORTS_H
#define SERVE_TRANSPORTS_H

#include "serve/server.h"

#include <coproto/relay.h>

relay_server *stream_server_start(uv_loop_t *loop, const socket_address *address, coproto_relay_config config,
                                  text *cause);
relay_server *message_server_start(uv_loop_t *loop, const socket_address *address,
                                   coproto_relay_config config, text *cause);

/* For a timer that is not to fire before that much time has passed. */
static inline uint64_t timer_milliseconds(coproto_time left) {
    return left > 0 ? (uint64_t)(left / COPROTO_MILLISECOND) + 1 : 1;
}

#endif
