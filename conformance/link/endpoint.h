/* Where a relay listens, and sockets that connect to it. */
#ifndef LINK_ENDPOINT_H
#define LINK_ENDPOINT_H

#include "serve/server.h"
#include "support/text.h"

/* 127.0.0.1 */
socket_address endpoint_local(uint16_t port);
/* Reads HOST:PORT or [IPV6]:PORT, and prefers IPv4 among the host's addresses. */
bool endpoint_resolve(const char *name, socket_address *relay, text *error);
bool endpoint_is_loopback(const socket_address *relay);
/* Whether a connection to `relay` would arrive at this machine's socket that listens on `listening`. */
bool endpoint_reaches(const socket_address *relay, const socket_address *listening);
/* Whether connections to it can come from any address in 127.0.0.0/8. */
bool endpoint_takes_any_source(const socket_address *relay);

/* Starts to connect from `source`, or for 0 from the system's address, and returns a non-blocking socket.
 * *failure is the errno of a connection that failed at once, or 0. Not to get a socket is no fault of
 * the relay's, so that ends the program with status 2. */
int endpoint_dial(const socket_address *relay, uint32_t source, bool small_buffer, int *failure);
/* Lets this process have as many sockets as the system allows, within reason. */
void socket_raise_limit(void);
/* Waits for poll events until `deadline` on clock_now, or an interrupt. Returns whether they came. */
bool socket_await(int socket, short events, coproto_time deadline);

#endif
