/* Builds a session to a plan, where generator.h draws one step by step. What it believes about the players
 * only guides it: the judge decides what really holds. */
#ifndef GENERATOR_BUILDER_H
#define GENERATOR_BUILDER_H

#include "generator/generation.h"

enum { FULL_SNAPSHOT = 64, MOST_HITS_A_ROUND = 4 };

typedef struct {
    bool present;      /* it has asked to be active, and has not left */
    bool is_visitor;   /* a new connection in each round of a loop */
    bool stands_still; /* its transforms differ in their angle, and not in their height */
    place at;          /* with a cell of 0, it has no scope and sends no transform */
    double dx, dy;     /* its step in each round of the present loop */
    uint32_t sequence;
    unsigned hits_this_round;
} player;

typedef LIST(unsigned) player_list;

typedef struct {
    random_source source;
    const coproto_limits *limits;
    session made;
    const char *unfit;    /* why the relay's limits do not allow it, or NULL */
    LIST(player) players; /* by client; a block's number has an entry that is never present */
    unsigned loop_rounds; /* 0 outside a loop; loops do not nest */
    bool awaits_timeouts;
    unsigned snapshots; /* sent so far */
} builder;

static inline player *builder_player(builder *self, unsigned who) {
    return &self->players.items[who];
}

/* From `low` to `high`, both included. */
int builder_between(builder *self, int low, int high);
void builder_shuffle(builder *self, unsigned *items, size_t count);
/* Those that are present, in the order of their arrival. The caller frees the items. */
player_list builder_present(builder *self);

void builder_add(builder *self, move_kind kind, unsigned who, unsigned count);
void builder_wait(builder *self, unsigned milliseconds);
void builder_await_owed(builder *self);
/* Each returns the number that builder_end takes. */
unsigned builder_block(builder *self, move_kind kind);
unsigned builder_loop(builder *self, unsigned rounds, unsigned beat_microseconds);
void builder_end(builder *self, unsigned block);

/* Each returns the new client. Only a join makes it present. */
unsigned builder_open(builder *self, move_kind kind, place at);
unsigned builder_join_small(builder *self, place at);
void builder_hello(builder *self, unsigned who);
void builder_leave(builder *self, unsigned who, bool resets);
/* All from that number on leave, if they are present. */
void builder_dismiss(builder *self, unsigned first);
/* Activates that many more, in few steps. Returns the first; the others follow it in number. */
unsigned builder_join_many(builder *self, unsigned count);

/* How many make a full house; for a relay whose capacity is unknown or vast, just many. */
unsigned builder_house_size(const builder *self);
/* The same, for a session in which all are busy, so that the traffic grows with the square of their number.
 */
enum { SMALLEST_BUSY_HOUSE = 4, LARGEST_BUSY_HOUSE = 16 };
static inline unsigned builder_busy_house_size(const builder *self) {
    unsigned house = builder_house_size(self);
    return house < SMALLEST_BUSY_HOUSE  ? SMALLEST_BUSY_HOUSE
           : house < LARGEST_BUSY_HOUSE ? house
                                        : LARGEST_BUSY_HOUSE;
}
/* Fills the relay and tries for one slot more, where its capacity allows. All present must be active. */
void builder_check_capacity(builder *self);

#endif
