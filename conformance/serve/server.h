/* The reference relay on a libuv loop, over the transport that its limits name. The process must ignore
 * SIGPIPE. */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include "serve/socket_address.h"
#include "support/text.h"

#include <coproto/limits.h>
#include <uv.h>

/* A client that is owed more bytes than this, beyond what the system holds for it, is dropped (O-21). */
enum { SERVER_BACKLOG_LIMIT = 1 << 20 };

typedef struct relay_server {
    uint16_t port; /* which the system chose, if it was given as 0 */
    /* Closes every connection. Run the loop afterwards. */
    void (*stop)(struct relay_server *server);
} relay_server;

/* On failure, returns NULL and adds the cause. Run the loop then too, to release the rest. */
relay_server *server_start(uv_loop_t *loop, const socket_address *address, const coproto_limits *limits,
                           text *cause);

#endif
