/* The last things that happened on the wire before a finding, a line or an event at a time. */
#ifndef RESULTS_WIRE_STEPS_H
#define RESULTS_WIRE_STEPS_H

#include "transcript/finding.h"
#include "transcript/line_cutter.h"

enum {
    WIRE_OPEN,
    WIRE_SEND,
    WIRE_RECEIVE,
    WIRE_CLIENT_CLOSE,
    WIRE_CLIENT_RESET,
    WIRE_RELAY_CLOSE,
    WIRE_RELAY_RESET,
    WIRE_STALL,
    WIRE_RESUME,
    WIRE_GAP,
    WIRE_MISSING, /* what the relay owed did not come */
    WIRE_SHOWS,   /* any other finding that is at no line */
    WIRE_KIND_COUNT
};

typedef enum { TO_RELAY, TO_CLIENT, AT_CLIENT } step_direction;

typedef struct {
    const char *name;  /* in JSON */
    const char *words; /* after the client's name */
    step_direction direction;
} wire_kind;

extern const wire_kind WIRE_KINDS[WIRE_KIND_COUNT];

static inline bool step_is_packet(const wire_kind *kind) {
    return kind == &WIRE_KINDS[WIRE_SEND] || kind == &WIRE_KINDS[WIRE_RECEIVE];
}

/* What joins the kind's words to the bytes. */
const char *step_before_bytes(const wire_kind *kind, const char *bytes);

/* Its strings are printable text. */
typedef struct {
    const wire_kind *kind;
    coproto_time elapsed; /* since the transcript began */
    uint32_t connection;
    char *client;
    char *bytes; /* a line, shortened if long, or the address of an open */
    line_framing framing;
} wire_step;

/* The last is the one that the finding is at. */
typedef LIST(wire_step) wire_steps;

/* Takes the client's name over. A line of over `most_bytes` is shortened. */
wire_step wire_step_of(const wire_line *line, char *client, size_t most_bytes);
void wire_step_free(wire_step *step);

/* Empty if the transcript is. */
wire_steps wire_steps_of(const transcript *record, const finding *found);
void wire_steps_free(wire_steps *steps);

#endif
