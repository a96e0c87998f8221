/* Sockets that never block, for what a libuv stream hides. Failures are libuv's errors. */
#ifndef SYSTEM_SOCKETS_H
#define SYSTEM_SOCKETS_H

#include <stdbool.h>
#include <uv.h>

#define NO_SOCKET ((uv_os_sock_t)-1)

/* Call it before the rest; again does no harm. It allows as many sockets as the system does, within reason.
 */
void sockets_prepare(void);
/* The cause of this thread's last failed call. UV_EAGAIN covers all that a later try can get past. */
int socket_failure(void);
/* What went wrong on the socket in the background, or 0. */
int socket_take_failure(uv_os_sock_t socket);

/* `type` is SOCK_STREAM or SOCK_DGRAM. NO_SOCKET on failure. */
uv_os_sock_t socket_open(int family, int type);
void socket_close(uv_os_sock_t socket);
/* Closes it with a reset. */
void socket_reset(uv_os_sock_t socket);
/* Sends a FIN. */
void socket_finish(uv_os_sock_t socket);
/* These return a count of bytes, or an error. */
ssize_t socket_send(uv_os_sock_t socket, const char *bytes, size_t length);
ssize_t socket_receive(uv_os_sock_t socket, char *bytes, size_t room);
/* Whether it became ready for `event`, UV_READABLE or UV_WRITABLE, or failed, within that time. */
bool socket_poll(uv_os_sock_t socket, int event, int64_t nanoseconds);

/* Each of these does nothing on a system that lacks it. */
void socket_acknowledge_now(uv_os_sock_t socket);
void socket_limit_segments(uv_os_sock_t socket, int bytes);
/* Lets it bind a port that only closed connections hold. */
void socket_ignore_closed_connections(uv_os_sock_t socket);

typedef struct {
    unsigned low, high;
} port_range;

/* The ports that the system gives to outgoing connections. */
port_range ephemeral_ports(void);

/* Holds a name against every other claim on this machine, until it is given up or this process ends. */
typedef intptr_t name_claim;
/* 0 if the name is held. */
name_claim name_claim_take(const char *name);
void name_claim_give_up(name_claim claim);

#endif
