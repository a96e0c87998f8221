#include "replay/pace.h"

#include <stdlib.h>
#include <string.h>

/* Around a timeout, for the tolerance that a relay has. */
#define MARGIN (2500 * COPROTO_MILLISECOND)

enum { MOST_LABELS = 100 };

typedef struct {
    size_t opening; /* its event */
    coproto_time last_sent, second_began;
    size_t lines_this_second;
    bool has_sent, closed;
} history;

typedef struct {
    const transcript *record;
    const coproto_limits *limits;
    int *depth_changes; /* by event: timed stretches that begin, less those that end */
    history *histories;
    unsigned *labels, label_count;
} planner;

static size_t first_after(const planner *self, coproto_time moment) {
    size_t low = 0;
    for (size_t high = self->record->events.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (self->record->events.items[middle].time > moment) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static void keep(planner *self, coproto_time from, coproto_time to) {
    self->depth_changes[first_after(self, from)]++;
    self->depth_changes[first_after(self, to)]--;
}

static void keep_silence(planner *self, const history *of, coproto_time until) {
    coproto_time timeout = of->has_sent ? self->limits->idle_timeout : self->limits->handshake_timeout;
    if (until - of->last_sent > timeout - COPROTO_SECOND) {
        keep(self, of->last_sent, until);
    }
}

static void keep_flood(planner *self, history *of, const event *sent) {
    if (sent->time - of->second_began > COPROTO_SECOND) {
        of->second_began = sent->time;
        of->lines_this_second = 0;
    }
    for (size_t i = 0; i < sent->length; i++) {
        of->lines_this_second += sent->bytes[i] == '\n';
    }
    if (of->lines_this_second > self->limits->packet_rate * 2 / 3) {
        keep(self, of->second_began - MARGIN, sent->time + MARGIN);
    }
}

/* A close by the relay may have been a timer's doing, rightly or not. */
static void keep_lifetime(planner *self, const history *of, coproto_time closed) {
    coproto_time opened = self->record->events.items[of->opening].time;
    coproto_time longest = closed - self->limits->idle_timeout - MARGIN;
    if (closed - of->last_sent > COPROTO_SECOND ||
        closed - opened > self->limits->handshake_timeout - COPROTO_SECOND) {
        keep(self, opened > longest ? opened : longest, closed);
    }
}

static void keep_attempts(planner *self, const event *opening) {
    const event *first = opening;
    size_t count = 0;
    for (uint32_t other = opening->connection + 1; other-- > 0;) {
        const event *earlier = &self->record->events.items[self->histories[other].opening];
        if (earlier->time > opening->time - self->limits->attempt_window && !earlier->midway &&
            strcmp(earlier->bytes, opening->bytes) == 0) {
            first = earlier;
            count++;
        }
    }
    unsigned *label = &self->labels[first->connection];
    if (count <= self->limits->attempts_per_window || (*label == 0 && self->label_count == MOST_LABELS)) {
        return;
    }
    *label = *label != 0 ? *label : ++self->label_count;
    for (uint32_t other = first->connection; other <= opening->connection; other++) {
        if (strcmp(self->record->events.items[self->histories[other].opening].bytes, opening->bytes) == 0) {
            self->labels[other] = *label;
        }
    }
    keep(self, first->time, opening->time);
}

static void consider(planner *self, size_t index) {
    const event *happened = &self->record->events.items[index];
    history *of = &self->histories[happened->connection];
    if (happened->kind == EVENT_OPEN) {
        *of = (history){.opening = index, .last_sent = happened->time, .has_sent = happened->midway};
        keep_attempts(self, happened);
    } else if (of->closed) {
        return;
    } else if (happened->kind == EVENT_SEND) {
        keep_silence(self, of, happened->time);
        keep_flood(self, of, happened);
        of->last_sent = happened->time;
        of->has_sent = true;
    } else if (happened->kind == EVENT_CLIENT_CLOSE || happened->kind == EVENT_RELAY_CLOSE) {
        keep_silence(self, of, happened->time);
        if (happened->kind == EVENT_RELAY_CLOSE) {
            keep_lifetime(self, of, happened->time);
        }
        of->closed = true;
    }
}

replay_pace replay_pace_of(const transcript *record, size_t connections, const coproto_limits *limits) {
    size_t count = record->events.count;
    planner self = {record,
                    limits,
                    memory_new((count + 1) * sizeof(int)),
                    memory_new(connections * sizeof(history)),
                    memory_new(connections * sizeof(unsigned)),
                    0};
    for (size_t i = 0; i < count; i++) {
        consider(&self, i);
    }
    for (size_t i = 0; i < connections; i++) {
        if (!self.histories[i].closed) {
            keep_silence(&self, &self.histories[i], record->events.items[count - 1].time);
        }
    }
    replay_pace pace = {memory_new(count * sizeof(bool)), self.labels};
    int depth = 0;
    for (size_t i = 0; i < count; i++) {
        depth += self.depth_changes[i];
        pace.timed[i] = depth > 0;
    }
    free(self.depth_changes);
    free(self.histories);
    return pace;
}

void replay_pace_free(replay_pace *pace) {
    free(pace->timed);
    free(pace->labels);
}
