/* The timed list of opens, bytes or messages, and closes on every connection, as the clients saw them. */
#ifndef TRANSCRIPT_TRANSCRIPT_H
#define TRANSCRIPT_TRANSCRIPT_H

#include "support/memory.h"

#include <coproto/message.h>
#include <string.h>

typedef enum {
    EVENT_OPEN,         /* a client starts to connect; the bytes are its source address, as text */
    EVENT_SEND,         /* one write or message of the client, noted before it is made */
    EVENT_RECEIVE,      /* one read or message from the relay */
    EVENT_CLIENT_CLOSE, /* noted before it is done */
    EVENT_RELAY_CLOSE,  /* a refused connection too, as a reset */
    EVENT_STALL,        /* the client stops reading */
    EVENT_RESUME,
    EVENT_SETTLED,  /* of no connection: the relay has had its settle time for all that came before */
    EVENT_END,      /* of no connection: nothing else happened until now */
    EVENT_SEND_GAP, /* a capture lacks bytes of the client's */
    EVENT_RECEIVE_GAP,
    EVENT_STANDING /* a cut tells what it has left out of a connection's past; see window.h */
} event_kind;

/* What a message has beside its JSON. Zeroed, the bytes are those of a stream. */
typedef struct {
    bool is_message, is_unreliable;
    uint8_t header_length;
    char header[COPROTO_HEADER_SIZE];
} envelope;

typedef struct {
    event_kind kind;
    coproto_time time;       /* never falls */
    uint32_t connection;     /* from 0, in the order of opening */
    bool reset;              /* of a close: a reset, not a FIN */
    bool midway;             /* of an open: it happened before the capture began */
    bool follows_clock_jump; /* a capture's clock does not show how long ago the last event was */
    coproto_time until;      /* of a gap: its end */
    envelope message;
    const char *bytes; /* of a message: those after its header */
    size_t length;
    uint64_t place; /* the line of the script or capture that it belongs to */
} event;

typedef void event_listener(void *user, const event *happened);

static inline bool event_has_traffic(const event *happened) {
    return happened->kind == EVENT_SEND || happened->kind == EVENT_RECEIVE;
}

/* Whether its last byte is the last of a packet. */
static inline bool event_ends_packet(const event *happened) {
    return happened->message.is_message ||
           (happened->length > 0 && happened->bytes[happened->length - 1] == '\n');
}

/* A message counts even if it is empty. */
static inline bool event_sends_something(const event *happened) {
    return happened->kind == EVENT_SEND && (happened->length > 0 || happened->message.is_message);
}

/* The end of the line that starts at `from`, or of the message. NULL if the event has none. */
static inline const char *event_packet_end(const event *happened, const char *from) {
    const char *end = happened->bytes + happened->length;
    return happened->message.is_message ? end : memchr(from, '\n', (size_t)(end - from));
}

static inline bool event_is_close(const event *happened) {
    return happened->kind == EVENT_CLIENT_CLOSE || happened->kind == EVENT_RELAY_CLOSE;
}

static inline bool event_is_gap(const event *happened) {
    return happened->kind == EVENT_SEND_GAP || happened->kind == EVENT_RECEIVE_GAP;
}

static inline bool event_has_connection(const event *happened) {
    return happened->kind != EVENT_SETTLED && happened->kind != EVENT_END;
}

/* Takes a whole message apart. The bytes are not copied. */
event event_of_message(event_kind kind, uint32_t connection, const char *bytes, size_t length,
                       coproto_delivery delivery);

/* Zeroed, it is empty. It owns its events' bytes. */
typedef struct {
    LIST(event) events;
    LIST(char *) names; /* by connection; an entry may be NULL or missing */
    bool lacks_beginning;
} transcript;

void transcript_add(transcript *record, const event *happened);
/* Drops the first events, and returns how many bytes they had. */
size_t transcript_forget(transcript *record, size_t count);
void transcript_set_name(transcript *record, uint32_t connection, const char *name);
/* NULL if the connection has no name. */
const char *transcript_name(const transcript *record, uint32_t connection);
bool transcript_has(const transcript *record, event_kind kind);
/* In place, however the writes and reads cut them. */
void transcript_hide_secrets(transcript *record);
void transcript_free(transcript *record);

#endif
