#include "replay/pace.h"

#include "support/hash.h"

#include <stdlib.h>

/* Around a timeout, for the tolerance that a relay has. */
#define MARGIN (2500 * COPROTO_MILLISECOND)

enum { MOST_LABELS = 100, MOST_ATTEMPTS_COMPARED = 4096 };

/* It reaches at least up to now, so only the last ones can overlap it. */
static void keep(replay_pace *self, coproto_time from, coproto_time to) {
    for (; self->stretches.count > 0 && self->stretches.items[self->stretches.count - 1].to >= from;
         self->stretches.count--) {
        timed_stretch last = self->stretches.items[self->stretches.count - 1];
        from = last.from < from ? last.from : from;
        to = last.to > to ? last.to : to;
    }
    LIST_ADD(self->stretches, (timed_stretch){from, to});
}

static void keep_silence(replay_pace *self, const paced_connection *of) {
    coproto_time timeout = of->has_sent ? self->limits.idle_timeout : self->limits.handshake_timeout;
    if (self->now - of->last_sent > timeout - COPROTO_SECOND) {
        keep(self, of->last_sent, self->now);
    }
}

static void keep_flood(replay_pace *self, paced_connection *of, const event *sent) {
    if (self->now - of->second_began > COPROTO_SECOND) {
        of->second_began = self->now;
        of->lines_this_second = 0;
    }
    of->lines_this_second += sent->message.is_message;
    for (size_t i = 0; i < sent->length && !sent->message.is_message; i++) {
        of->lines_this_second += sent->bytes[i] == '\n';
    }
    if (of->lines_this_second > self->limits.packet_rate * 2 / 3) {
        keep(self, of->second_began - MARGIN, self->now + MARGIN);
    }
}

/* A close by the relay may have been a timer's doing, rightly or not. */
static void keep_lifetime(replay_pace *self, const paced_connection *of) {
    coproto_time longest = self->now - self->limits.idle_timeout - MARGIN;
    if (self->now - of->last_sent > COPROTO_SECOND ||
        self->now - of->opened > self->limits.handshake_timeout - COPROTO_SECOND) {
        keep(self, of->opened > longest ? of->opened : longest, self->now);
    }
}

static void keep_attempts(replay_pace *self) {
    paced_connection *all = self->connections.items;
    size_t last = self->connections.count - 1;
    size_t first = last;
    size_t count = 0;
    for (size_t other = last + 1; other-- > 0 && last - other < MOST_ATTEMPTS_COMPARED &&
                                  all[other].opened > self->now - self->limits.attempt_window;) {
        if (!all[other].is_midway && all[other].address == all[last].address) {
            first = other;
            count++;
        }
    }
    if (count <= self->limits.attempts_per_window || (all[first].label == 0 && self->labels == MOST_LABELS)) {
        return;
    }
    unsigned label = all[first].label != 0 ? all[first].label : ++self->labels;
    for (size_t other = first; other <= last; other++) {
        all[other].label = all[other].address == all[last].address ? label : all[other].label;
    }
    keep(self, all[first].opened, self->now);
}

void replay_pace_take(replay_pace *self, const event *happened, coproto_time now) {
    self->now = now;
    if (happened->kind == EVENT_OPEN) {
        LIST_ADD(self->connections, (paced_connection){.address = hash_of(happened->bytes, happened->length),
                                                       .opened = now,
                                                       .last_sent = now,
                                                       .is_midway = happened->midway,
                                                       .has_sent = happened->midway});
        keep_attempts(self);
    }
    paced_connection *of = happened->kind == EVENT_SEND || event_is_close(happened)
                               ? &self->connections.items[happened->connection]
                               : NULL;
    if (of == NULL || of->is_closed) {
        return;
    }
    keep_silence(self, of);
    if (happened->kind == EVENT_SEND) {
        keep_flood(self, of, happened);
        of->last_sent = now;
        of->has_sent = true;
    } else if (happened->kind == EVENT_RELAY_CLOSE) {
        keep_lifetime(self, of);
    }
    of->is_closed = event_is_close(happened);
}

void replay_pace_finish(replay_pace *self) {
    for (size_t i = 0; i < self->connections.count; i++) {
        if (!self->connections.items[i].is_closed) {
            keep_silence(self, &self->connections.items[i]);
        }
    }
}

void replay_pace_free(replay_pace *self) {
    free(self->stretches.items);
    free(self->connections.items);
}
