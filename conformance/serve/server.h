/* The reference relay over TCP, on a libuv loop. The process must ignore SIGPIPE. */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include <coproto/limits.h>
#include <uv.h>

/* A client that is owed more bytes than this, beyond what the system holds for it, is dropped (O-21). */
enum { SERVER_BACKLOG_LIMIT = 1 << 20 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

typedef struct relay_server relay_server;

/* Returns 0 or a libuv error. After an error, as after server_stop, run the loop to release the rest. */
int server_start(uv_loop_t *loop, const struct sockaddr *address, const coproto_limits *limits,
                 relay_server **started);
/* The port that it listens on, which the system chose if it was given as 0. */
uint16_t server_port(const relay_server *server);
/* Closes every connection. */
void server_stop(relay_server *server);

#endif
