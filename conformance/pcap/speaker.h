/* What the first lines in one direction of a connection say about their sender. */
#ifndef PCAP_SPEAKER_H
#define PCAP_SPEAKER_H

#include "pcap/segment.h"
#include "support/text.h"

/* In rising order of proof. A client may put a playerId in its packets too. */
typedef enum { NO_RELAY, NAMES_A_PLAYER, SPEAKS_AS_RELAY, GREETS } relay_sign;

/* Zeroed, it has seen nothing. Release it with text_free(&speaker.line). */
typedef struct {
    relay_sign sign;
    bool speaks_as_client;
    bool has_welcomed;
    uint32_t given_id, named_host; /* in its greetings, or 0 */
    unsigned packets, other_lines;

    bool has_begun, is_in_step; /* `line` starts where a line does */
    uint32_t next;
    size_t bytes;
    text line;
} speaker;

void speaker_take(speaker *self, const segment *piece);

/* Another protocol may quote a packet now and then. */
static inline bool speaker_is_foreign(const speaker *self) {
    return self->other_lines > self->packets;
}

#endif
