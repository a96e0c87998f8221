#include "system/sockets.h"

#include <limits.h>

/* The headers of MinGW-w64 may lack these. */
enum { PORTS_BY_ADDRESS = 0x3006 };               /* SO_PORT_SCALABILITY */
#define ACKNOWLEDGE_EVERY _WSAIOW(IOC_VENDOR, 23) /* SIO_TCP_SET_ACK_FREQUENCY */

enum { MICROSECOND = 1000, SECOND = 1000000000 };

void sockets_prepare(void) {
    WSADATA unused;
    WSAStartup(MAKEWORD(2, 2), &unused);
}

/* Windows has several names for a connection that was reset, by which side noticed it first. */
static int translate(int failure) {
    return failure == WSAECONNABORTED || failure == WSAENETRESET ? UV_ECONNRESET
           : failure == WSAESHUTDOWN                             ? UV_EPIPE
                                                                 : uv_translate_sys_error(failure);
}

int socket_failure(void) {
    return translate(WSAGetLastError());
}

int socket_take_failure(uv_os_sock_t socket) {
    int failure = 0;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, (char *)&failure, &(int){sizeof failure});
    return translate(failure);
}

uv_os_sock_t socket_open(int family, int type) {
    SOCKET opened = WSASocketW(family, type, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (opened != INVALID_SOCKET) {
        ioctlsocket(opened, (long)FIONBIO, &(u_long){1});
        /* All source addresses would otherwise share one range of ports, which a long run can use up. */
        setsockopt(opened, SOL_SOCKET, PORTS_BY_ADDRESS, (const char *)&(DWORD){1}, sizeof(DWORD));
    }
    return opened;
}

void socket_close(uv_os_sock_t socket) {
    closesocket(socket);
}

void socket_reset(uv_os_sock_t socket) {
    setsockopt(socket, SOL_SOCKET, SO_LINGER, (const char *)&(struct linger){.l_onoff = 1},
               sizeof(struct linger));
    closesocket(socket);
}

void socket_finish(uv_os_sock_t socket) {
    shutdown(socket, SD_SEND);
}

ssize_t socket_send(uv_os_sock_t socket, const char *bytes, size_t length) {
    int count = send(socket, bytes, length < INT_MAX ? (int)length : INT_MAX, 0);
    int failure = count < 0 ? socket_failure() : 0;
    /* It may still be connecting. If that has failed, a read shows it. */
    return count >= 0 ? count : failure == UV_ENOTCONN ? UV_EAGAIN : failure;
}

ssize_t socket_receive(uv_os_sock_t socket, char *bytes, size_t room) {
    int count = recv(socket, bytes, room < INT_MAX ? (int)room : INT_MAX, 0);
    return count >= 0 ? count : socket_failure();
}

/* WSAPoll misses a failed connection before Windows 10, version 2004. */
bool socket_poll(uv_os_sock_t socket, int event, int64_t nanoseconds) {
    fd_set ready = {1, {socket}};
    fd_set failed = ready;
    struct timeval span = {(long)(nanoseconds / SECOND), (long)(nanoseconds % SECOND / MICROSECOND)};
    return select(0, event == UV_READABLE ? &ready : NULL, event == UV_WRITABLE ? &ready : NULL, &failed,
                  &span) > 0;
}

void socket_acknowledge_now(uv_os_sock_t socket) {
    WSAIoctl(socket, ACKNOWLEDGE_EVERY, &(DWORD){1}, sizeof(DWORD), NULL, 0, &(DWORD){0}, NULL, NULL);
}

void socket_limit_segments(uv_os_sock_t socket, int bytes) {
    (void)socket;
    (void)bytes;
}

/* That is how Windows binds anyway. Its SO_REUSEADDR would take a port from a listener. */
void socket_ignore_closed_connections(uv_os_sock_t socket) {
    (void)socket;
}

/* Windows's own start at 49152, but Wine uses Linux's. */
port_range ephemeral_ports(void) {
    return (port_range){32768, UINT16_MAX};
}

name_claim name_claim_take(const char *name) {
    HANDLE holder = CreateEventA(NULL, FALSE, FALSE, name);
    if (holder != NULL && GetLastError() == ERROR_ALREADY_EXISTS) {
        CloseHandle(holder);
        return 0;
    }
    return (name_claim)holder;
}

void name_claim_give_up(name_claim claim) {
    CloseHandle((HANDLE)claim);
}
