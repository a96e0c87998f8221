/* Where a relay listens, and sockets that connect to it. */
#ifndef LINK_ENDPOINT_H
#define LINK_ENDPOINT_H

#include "serve/server.h"
#include "support/text.h"
#include "system/sockets.h"

/* `host` is in host order. */
socket_address endpoint_ipv4(uint32_t host, uint16_t port);
/* 127.0.0.1 */
socket_address endpoint_local(uint16_t port);
/* Reads HOST:PORT or [IPV6]:PORT, and prefers IPv4 among the host's addresses. */
bool endpoint_resolve(const char *name, socket_address *relay, text *error);
bool endpoint_is_loopback(const socket_address *relay);
/* Whether a connection to `relay` would arrive at this machine's socket that listens on `listening`. */
bool endpoint_reaches(const socket_address *relay, const socket_address *listening);
/* Whether connections to it can come from any address in 127.0.0.0/8. */
bool endpoint_takes_any_source(const socket_address *relay);

/* 0, or the error that a socket gets for binding that address. */
int endpoint_try_binding(const socket_address *address, coproto_transport transport,
                         bool ignores_closed_connections);

/* Starts to connect from `source`, or for 0 from the system's address. *failure is the error of a connection
 * that failed at once, or 0. Not to get a socket is no fault of the relay's, so that ends the program with
 * status 2. */
uv_os_sock_t endpoint_dial(const socket_address *relay, uint32_t source, bool small_buffer, int *failure);
/* The same for UDP, where a failure shows only later. */
uv_os_sock_t endpoint_dial_datagrams(const socket_address *relay, uint32_t source);
/* For a socket that could not be had. */
_Noreturn void endpoint_give_up(int failure);
void socket_set_option(uv_os_sock_t socket, int level, int name, int value);
/* As socket_poll, until `deadline` on clock_now, or an interrupt. */
bool socket_await(uv_os_sock_t socket, int wanted, coproto_time deadline);

#endif
