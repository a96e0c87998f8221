/* Puts the lines of a transcript together, however many reads or writes each took. */
#ifndef TRANSCRIPT_LINE_CUTTER_H
#define TRANSCRIPT_LINE_CUTTER_H

#include "transcript/transcript.h"

enum { PIECES_LISTED = 8 };

/* How a line lay in the client's writes or reads. */
typedef struct {
    size_t pieces;               /* how many of them it took */
    size_t sizes[PIECES_LISTED]; /* its bytes in each of the first ones, with the LF */
    bool shares_write;           /* it began in the write that ended the client's line before */
    bool unended;                /* it has no LF */
    envelope message;
} line_framing;

/* A line or message of either direction, or any other event of a connection. */
typedef struct {
    event whole; /* the event that completed it, with all of the line's bytes but the LF */
    line_framing framing;
} wire_line;

/* Whether an LF followed its bytes. */
static inline bool wire_line_has_feed(const wire_line *line) {
    return event_has_traffic(&line->whole) && !line->whole.message.is_message && !line->framing.unended;
}

typedef void line_visitor(void *user, const wire_line *line);

/* Set the first two members, and zero the rest. */
typedef struct {
    line_visitor *visit;
    void *user;
    LIST(struct partial_line *) partials; /* two a connection: sent, received; NULL between lines */
} line_cutter;

void line_cutter_take(line_cutter *self, const event *happened);
/* Visits the lines that have not ended, and frees all. */
void line_cutter_finish(line_cutter *self);

#endif
