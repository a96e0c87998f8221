/* Which stretches of a capture must keep their timing, because a timeout or a limit depends on it. */
#ifndef REPLAY_PACE_H
#define REPLAY_PACE_H

#include "transcript/transcript.h"

/* The time before each event after `from`, up to `to`, is kept. */
typedef struct {
    coproto_time from, to;
} timed_stretch;

typedef struct {
    uint64_t address; /* its hash */
    unsigned label;   /* from 1 for an address that passed its limit, else 0 */
    coproto_time opened, last_sent, second_began;
    size_t lines_this_second;
    bool is_midway, has_sent, is_closed;
} paced_connection;

/* Set the limits, and zero the rest. */
typedef struct {
    coproto_limits limits;
    LIST(timed_stretch) stretches; /* in order, and apart */
    LIST(paced_connection) connections;
    unsigned labels;
    coproto_time now;
} replay_pace;

/* Zeroed, it stands at 0. A replay must not wait out the jumps of a capture's clock. */
typedef struct {
    coproto_time last, jumped;
} jump_remover;

static inline coproto_time time_without_jumps(jump_remover *self, const event *happened) {
    self->jumped += happened->follows_clock_jump ? happened->time - self->last : 0;
    self->last = happened->time;
    return happened->time - self->jumped;
}

/* `now` is the event's time without jumps. */
void replay_pace_take(replay_pace *self, const event *happened, coproto_time now);
void replay_pace_finish(replay_pace *self);
void replay_pace_free(replay_pace *self);

#endif
