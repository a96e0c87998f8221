/* A client that has stopped reading is behind, until it has read all and 2 s have passed (O-21). */
#ifndef JUDGE_BACKLOG_H
#define JUDGE_BACKLOG_H

#include "judge/model.h"

/* For no longer than this is all kept that a client who is behind may yet read. */
#define LONGEST_BACKLOG (120 * COPROTO_SECOND)

void backlog_stall(judge *self, client *reader);
/* It reads again, or its connection has ended. */
void backlog_resume(judge *self, client *reader);
/* It has read a copy of the line. That says nothing of the age of what follows: a relay may keep a backlog
 * for each type, or put a newer transform in the place of one that waits. */
void backlog_note_copy(judge *self, client *reader, const sent_line *sent);
/* It has read some bytes, and their lines are judged. With half a line in hand, it has not read all. */
void backlog_note_read(judge *self, client *reader, bool ends_in_mid_line);

static inline bool backlog_is_behind(const judge *self, const client *reader) {
    return reader->behind.latest >= self->now;
}

/* The earliest that what the client reads now can have reached it. */
coproto_time backlog_arrival(const judge *self, const client *reader);
/* How long ago the relay can have made a packet that it sent unasked, and that the client reads now. */
static inline coproto_time made_since(const judge *self, const client *reader) {
    /* A message that has to be sent again can come after the settle time. */
    coproto_time settled = has_messages(self) ? 0 : self->settled;
    return later(reader->opened, later(settled, backlog_arrival(self, reader) - self->settings.deadline));
}

/* The earliest of the arrivals for all clients but those that had caught up by `caught_up_by`. */
coproto_time backlog_oldest(const judge *self, coproto_time caught_up_by);

#endif
