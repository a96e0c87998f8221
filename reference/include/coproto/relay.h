/* The reference relay, as a state machine: it takes opens, bytes, closes and the time, and gives bytes,
 * closes and its next deadline. It takes the first alternative of every open choice.
 *
 * `now` is never negative and never falls. */
#ifndef COPROTO_RELAY_H
#define COPROTO_RELAY_H

#include "coproto/packet.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { COPROTO_DEFAULT_MAX_PLAYERS = 16, COPROTO_MAX_PENDING = 256 };

/* A source address in any fixed form, such as IPv6, or IPv4 padded with zeros. */
typedef struct {
    uint8_t bytes[16];
} coproto_address;

/* The callbacks get the pointer that was given to coproto_relay_open. They must not call the relay. */
typedef struct {
    coproto_limits limits; /* max_players 0: COPROTO_DEFAULT_MAX_PLAYERS */
    double epoch;          /* the Unix time at which `now` was 0 */
    /* One whole line, valid during the call. */
    void (*send)(void *connection, const char *bytes, size_t length);
    /* Deliver what was sent, then close. The relay has forgotten the connection. */
    void (*close)(void *connection);
} coproto_relay_config;

typedef void coproto_message_sender(void *connection, const char *bytes, size_t length,
                                    coproto_delivery delivery);

typedef struct coproto_relay coproto_relay;

/* NULL if memory runs out. Later on, a want of memory ends the session that needed it. */
coproto_relay *coproto_relay_new(const coproto_relay_config *config);
/* The same for a relay that takes and gives whole messages, header included. It calls `send` in place of the
 * config's. The choice of function sets the transport: `limits.transport` is not read. */
coproto_relay *coproto_relay_new_for_messages(const coproto_relay_config *config,
                                              coproto_message_sender *send);
/* Makes no callback. */
void coproto_relay_free(coproto_relay *relay);

/* Players are numbered upward from 1. This makes the numbering go on from `id`, which is above 0, passing
 * over the ids of open connections. Call it before each open to number players in another order (O-4). */
void coproto_relay_number_from(coproto_relay *relay, uint32_t id);

/* Returns the connection's player id, or 0 after refusing and closing it. The calls below ignore an id
 * that is 0 or has left. */
uint32_t coproto_relay_open(coproto_relay *relay, coproto_address from, void *connection, coproto_time now);
/* Any piece of the stream, or one whole message. */
void coproto_relay_receive(coproto_relay *relay, uint32_t id, const char *bytes, size_t length,
                           coproto_time now);
/* The connection has ended from outside. It gets no further callback. */
void coproto_relay_leave(coproto_relay *relay, uint32_t id, coproto_time now);

/* When coproto_relay_expire next has work, or COPROTO_NEVER. Every other call may change it. */
coproto_time coproto_relay_deadline(const coproto_relay *relay);
/* Closes the connections whose time is up. */
void coproto_relay_expire(coproto_relay *relay, coproto_time now);

#ifdef __cplusplus
}
#endif
#endif
