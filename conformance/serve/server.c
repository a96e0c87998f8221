#include "serve/transports.h"
#include "support/clock.h"

relay_server *server_start(uv_loop_t *loop, const socket_address *address, const coproto_limits *limits,
                           text *cause) {
    coproto_relay_config config = {.limits = *limits, .epoch = clock_unix_time()};
    return limits->transport == COPROTO_MESSAGES ? message_server_start(loop, address, config, cause)
                                                 : stream_server_start(loop, address, config, cause);
}
