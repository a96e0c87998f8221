/* Players who play round one or two slow readers: the parts that the backpressure cases are made of. */
#ifndef GENERATOR_SLOW_PLAY_H
#define GENERATOR_SLOW_PLAY_H

#include "generator/builder.h"

enum { TALKERS = 3, OWED_AGAIN_MILLISECONDS = 2600 /* O-21's 2 s, after reading all */ };

typedef enum {
    GUEST_READS,
    HOST_READS,
    TWO_READ,
    TWO_READ_UNLIKE /* one has the usual buffer */
} slow_readers;

typedef enum { FULL_SNAPSHOTS, SMALL_PACKETS, ONLY_HITS } filler;

typedef struct {
    builder *build;
    filler filled_with;
    bool is_brief; /* rounds follow each other at once, and it ends before all is owed again */
    unsigned host, talkers[TALKERS], far_away;
    player_list slow;
    text snapshot; /* a full one, nearly all for the slow reader; `$n` makes each sending differ */
    unsigned events;
} slow_play;

/* Within sight of the town, where the readers are, but not of their NPCs. */
place slow_play_outskirts(unsigned talker);

/* Fills in all that follows `is_brief`. */
void slow_play_arrive(slow_play *self, slow_readers readers);
/* MOVE_STALL or MOVE_RESUME, for all the readers. */
void slow_play_set_reading(slow_play *self, move_kind kind);
/* How many rounds send a reader that much. */
unsigned slow_play_rounds_for(const slow_play *self, unsigned kilobytes);
/* In each round, the first reader reads `sip` bytes, and a second one less. */
void slow_play_rounds(slow_play *self, unsigned rounds, unsigned sip);
/* Somebody is replaced, or goes away and comes back. Each such event comes in turn. */
void slow_play_event(slow_play *self);
void slow_play_catch_up(slow_play *self, bool in_play);
/* Waits until all is owed again, and tests that for so many seconds. */
void slow_play_on(slow_play *self, unsigned seconds);
/* Tests what the relay remembers, and frees the play. */
void slow_play_finish(slow_play *self);

#endif
