/* The reference client, as a state machine: it takes packets, the game's state and the time, and says what
 * to send and what to apply. It covers the handshake and the world state (CLN-1 to CLN-7). Transforms,
 * snapshots and hits are the game's to send, and the transforms keep the session alive.
 *
 * `now` never falls. */
#ifndef COPROTO_CLIENT_H
#define COPROTO_CLIENT_H

#include "coproto/packet.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A change of time beyond these, in game hours and game days, is a jump. */
#define COPROTO_JUMP_HOURS 0.05
#define COPROTO_JUMP_DAYS 0.001
/* Game seconds to a real one. */
#define COPROTO_TIME_SCALE 20.0

typedef struct {
    double hour, days;
} coproto_calendar;

typedef struct {
    coproto_calendar calendar;
    uint32_t weather; /* a FormID; 0 for none */
    bool frozen;      /* in a menu, a dialogue, a loading screen or asleep */
    bool exterior;
} coproto_game;

/* The game carries these out before its next update. */
typedef struct {
    size_t length;     /* of the message to send; 0 for none */
    char message[256]; /* without an LF, and followed by a NUL */
    bool sets_calendar, sets_weather;
    coproto_calendar calendar;
    uint32_t weather;
} coproto_client_orders;

/* It holds no memory. Read the first five members; the rest are private. */
typedef struct {
    uint32_t id, host_id; /* 0 until known */
    bool ready, ended;
    bool knows_time; /* a host has sent one */

    double epoch;
    bool owes_hello, was_host, was_frozen;
    bool has_synced, owes_calendar, owes_weather, owes_sync;
    coproto_calendar host_calendar, offset, sent_calendar;
    uint32_t host_weather, sent_weather;
    coproto_time sent_at;
} coproto_client;

/* For a new connection. `epoch` is the Unix time at which `now` was 0. */
void coproto_client_init(coproto_client *client, double epoch);
/* One message from the relay, without its LF. What is unknown or malformed is ignored. Returns false only
 * when memory runs out. */
bool coproto_client_receive(coproto_client *client, const char *message, size_t length);
/* Call it for each frame, frozen or not, after the frame's messages. */
coproto_client_orders coproto_client_update(coproto_client *client, const coproto_game *game,
                                            coproto_time now);

bool coproto_client_is_host(const coproto_client *client);
/* From one hour of the day to another, the shorter way round: from -12 to 12. */
double coproto_hours_between(double from, double to);

#ifdef __cplusplus
}
#endif
#endif
