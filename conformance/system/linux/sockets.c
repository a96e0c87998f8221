#include "system/sockets.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <unistd.h>

enum { SECOND = 1000000000, WANTED_DESCRIPTORS = 65536 };

void sockets_prepare(void) {
    signal(SIGPIPE, SIG_IGN);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED_DESCRIPTORS) {
        limit.rlim_cur = limit.rlim_max < WANTED_DESCRIPTORS ? limit.rlim_max : WANTED_DESCRIPTORS;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int socket_failure(void) {
    return errno == EINTR || errno == EINPROGRESS ? UV_EAGAIN : uv_translate_sys_error(errno);
}

int socket_take_failure(uv_os_sock_t socket) {
    int failure = 0;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    return uv_translate_sys_error(failure);
}

uv_os_sock_t socket_open(int family, int type) {
    return socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

void socket_close(uv_os_sock_t socket) {
    close(socket);
}

/* Unlike a close, the disconnection works at once even while a child that is being spawned shares the socket.
 */
void socket_reset(uv_os_sock_t socket) {
    struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
    if (connect(socket, &nowhere, sizeof nowhere) != 0) {
        setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    }
    close(socket);
}

void socket_finish(uv_os_sock_t socket) {
    shutdown(socket, SHUT_WR);
}

ssize_t socket_send(uv_os_sock_t socket, const char *bytes, size_t length) {
    ssize_t count = send(socket, bytes, length, MSG_NOSIGNAL);
    return count >= 0 ? count : socket_failure();
}

ssize_t socket_receive(uv_os_sock_t socket, char *bytes, size_t room) {
    ssize_t count = recv(socket, bytes, room, 0);
    return count >= 0 ? count : socket_failure();
}

bool socket_poll(uv_os_sock_t socket, int event, int64_t nanoseconds) {
    struct pollfd watched = {.fd = socket, .events = event == UV_READABLE ? POLLIN : POLLOUT};
    return ppoll(&watched, 1, &(struct timespec){nanoseconds / SECOND, nanoseconds % SECOND}, NULL) > 0;
}

void socket_acknowledge_now(uv_os_sock_t socket) {
    setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

void socket_limit_segments(uv_os_sock_t socket, int bytes) {
    setsockopt(socket, IPPROTO_TCP, TCP_MAXSEG, &bytes, sizeof bytes);
}

void socket_ignore_closed_connections(uv_os_sock_t socket) {
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
}

port_range ephemeral_ports(void) {
    port_range range = {32768, UINT16_MAX};
    FILE *setting = fopen("/proc/sys/net/ipv4/ip_local_port_range", "r");
    if (setting != NULL) {
        char line[32];
        if (fgets(line, sizeof line, setting) != NULL) {
            char *rest;
            range.low = (unsigned)strtoul(line, &rest, 10);
            range.high = (unsigned)strtoul(rest, NULL, 10);
        }
        fclose(setting);
    }
    return range;
}

/* A socket in the abstract namespace. */
name_claim name_claim_take(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(holder, (const struct sockaddr *)&address, sizeof address) != 0) {
        close(holder);
        return 0;
    }
    return holder;
}

void name_claim_give_up(name_claim claim) {
    close((int)claim);
}
