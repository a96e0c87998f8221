/* A client's TCP connection, which reports what the relay does to a link. It uses the socket directly,
 * since a libuv stream hides whether a close was a reset, and when a write really happens. */
#ifndef LINK_CONNECTION_H
#define LINK_CONNECTION_H

#include "link/endpoint.h"
#include "link/transport.h"

typedef struct tcp_connection tcp_connection;

tcp_connection *connection_open(relay_link *link, uint32_t number, uv_loop_t *loop,
                                const socket_address *relay, uint32_t source);
void connection_send(tcp_connection *connection, const char *bytes, size_t length);
/* A FIN, after what is queued. */
void connection_finish(tcp_connection *connection);
void connection_reset(tcp_connection *connection);
void connection_reading_changed(tcp_connection *connection);
/* Resets it if it is still open. The next turn of the loop frees it. */
void connection_release(tcp_connection *connection);

#endif
