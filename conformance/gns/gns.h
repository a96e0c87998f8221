/* Valve's GameNetworkingSockets, as C calls that never block. One thread of this module does the library's
 * work. Any thread may use a socket, but only one at a time. */
#ifndef GNS_GNS_H
#define GNS_GNS_H

#include <coproto/relay.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library sends no longer one. */
enum { GNS_LONGEST_MESSAGE = 512 * 1024, GNS_ERROR_SIZE = 1024 };

/* A connection, or a listener. */
typedef struct gns_socket gns_socket;

/* Called on the module's thread when a socket has news, until the socket is closed. It must not call back. */
typedef struct {
    void (*wake)(void *user);
    void *user;
} gns_waker;

typedef enum { GNS_NOTHING, GNS_MESSAGE, GNS_CLOSED, GNS_TIMED_OUT } gns_input;

/* The bytes last until the socket's next `receive`, or its `close`. */
typedef struct {
    const char *bytes;
    size_t length;
    coproto_delivery delivery;
} gns_message;

typedef enum { GNS_CONNECTING, GNS_SENDING, GNS_ALL_ACKNOWLEDGED, GNS_ENDED } gns_progress;

/* Addresses are IPv6, with IPv4 mapped into it. A listener's connections have the library's defaults. */
typedef struct {
    /* The library's own loss and lag, for the datagrams that this process sends, and if so, those that it
     * gets. */
    void (*impair)(double loss_percent, unsigned lag_milliseconds, bool on_receiving_too);
    /* NULL if the port cannot be had. It may not be 0. */
    gns_socket *(*listen)(coproto_address host, uint16_t port, gns_waker waker);
    /* NULL if no connection is waiting. It has the listener's waker. */
    gns_socket *(*accept)(gns_socket *listener, coproto_address *source);
    /* To a port of 127.0.0.1. NULL if the library can open no more. It can be sent to at once. */
    gns_socket *(*connect)(uint16_t port, bool small_buffer, gns_waker waker);
    /* False if the library has no room for it, or the connection has ended. */
    bool (*send)(gns_socket *connection, const char *bytes, size_t length, coproto_delivery delivery);
    /* The end comes after the last message. */
    gns_input (*receive)(gns_socket *connection, gns_message *message);
    /* Unless it is reading, messages stay in the library, whose buffer then fills, and cause no waking. */
    void (*set_reading)(gns_socket *connection, bool reading);
    gns_progress (*progress)(gns_socket *connection);
    /* Frees it. With `linger`, the library first delivers the reliable messages. */
    void (*close)(gns_socket *socket, bool linger);
} gns_library;

/* Starts the library on the first call. NULL, with the cause in `error`, if that fails or it is not built in.
 */
const gns_library *gns_open(char error[GNS_ERROR_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
