/* The last things that happened on the wire before a finding, a line or an event at a time. */
#ifndef RESULTS_WIRE_STEPS_H
#define RESULTS_WIRE_STEPS_H

#include "transcript/finding.h"
#include "transcript/transcript.h"

enum {
    STEP_OPEN,
    STEP_SEND,
    STEP_RECEIVE,
    STEP_CLIENT_CLOSE,
    STEP_CLIENT_RESET,
    STEP_RELAY_CLOSE,
    STEP_RELAY_RESET,
    STEP_STALL,
    STEP_RESUME,
    STEP_GAP,
    STEP_MISSING, /* what the relay owed did not come */
    STEP_SHOWS,   /* any other finding that is at no line */
    STEP_KIND_COUNT
};

typedef enum { TO_RELAY, TO_CLIENT, AT_CLIENT } step_direction;

typedef struct {
    const char *name;  /* in JSON */
    const char *words; /* after the client's name */
    step_direction direction;
} step_kind;

extern const step_kind STEP_KINDS[STEP_KIND_COUNT];

static inline bool step_is_packet(const step_kind *kind) {
    return kind == &STEP_KINDS[STEP_SEND] || kind == &STEP_KINDS[STEP_RECEIVE];
}

/* What joins the kind's words to the bytes. */
const char *step_before_bytes(const step_kind *kind, const char *bytes);

enum { PIECES_LISTED = 8 };

/* How a line lay in the client's writes or reads. */
typedef struct {
    size_t pieces;               /* how many of them it took */
    size_t sizes[PIECES_LISTED]; /* its bytes in each of the first ones, with the LF */
    bool shares_write;           /* it began in the write that ended the client's line before */
    bool unended;                /* it has no LF */
} line_framing;

/* Its strings are printable text. */
typedef struct {
    const step_kind *kind;
    coproto_time elapsed; /* since the transcript began */
    uint32_t connection;
    char *client;
    char *bytes; /* a line, shortened if long, or the address of an open */
    line_framing framing;
} wire_step;

/* The last is the one that the finding is at. */
typedef LIST(wire_step) wire_steps;

/* Empty if the transcript is. */
wire_steps wire_steps_of(const transcript *record, const finding *found);
void wire_steps_free(wire_steps *steps);

#endif
