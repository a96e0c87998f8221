/* What the generator believes about the session that it is making. It only guides the choices: the judge
 * decides what really holds. */
#ifndef EXPLORE_STAGE_H
#define EXPLORE_STAGE_H

#include "explore/draft.h"
#include "explore/session.h"

#include <coproto/packet.h>

enum { STAGE_CELLS = 3, STAGE_WORLDSPACES = 2, STAGE_MOST_ACTORS = 40 };

typedef struct {
    double x, y;
    uint32_t cell, worldspace; /* a worldspace of 0 is none */
} place;

typedef struct {
    bool open;
    bool active;   /* it has asked to be */
    bool joined;   /* every legal relay has activated it */
    bool touchy;   /* a legal relay may have closed it */
    bool is_extra; /* a crowd, or passers-by: it has no id to name, and only leaves */
    unsigned size; /* its connections */
    unsigned lines;
    place at;
    uint32_t sequence;
    char *unsent; /* the rest of a line that it has begun, or NULL */
} actor;

/* Each session draws its own: "one in so many", with 0 for never. */
typedef struct {
    size_t odd, stranger, spelled, forged, cut, lengthened, racing;
} stage_odds;

typedef struct {
    random_source source;
    const coproto_limits *limits;
    session *made;
    actor actors[STAGE_MOST_ACTORS];
    unsigned actor_count;
    int host;   /* -1 for none */
    int victim; /* of all hits; -1 for any */
    stage_odds odds;
    uint32_t cells[STAGE_CELLS], worldspaces[STAGE_WORLDSPACES];
    bool outdoors;
    bool stands_still; /* transforms keep their sender's scope */
    unsigned connections_left, shared_address_left;
} stage;

static inline bool stage_chance(stage *self, size_t odds) {
    return odds != 0 && random_one_in(&self->source, odds);
}

typedef bool actor_filter(const actor *candidate);

/* cast.c. A single client that the filter picks, or -1. */
int stage_pick(stage *self, actor_filter *picks);
bool actor_is_any(const actor *candidate);
bool actor_is_playing(const actor *candidate);
bool actor_is_pending(const actor *candidate);
bool actor_is_safe(const actor *candidate);
void stage_note_active(stage *self, int who);
/* Returns the new client, or -1 if there may be no room. */
int stage_join(stage *self);
void stage_arrive(stage *self);
void stage_activate_pending(stage *self);
void stage_leave(stage *self);
void stage_hand_over(stage *self);
void stage_empty(stage *self);
void stage_fill(stage *self);
void stage_pass_by(stage *self, unsigned count);
void stage_churn(stage *self);

/* packets.c */
void stage_draw_map(stage *self);
void stage_draft(stage *self, int who, coproto_type type, draft *packet);

/* speech.c */
/* Sends a packet of the type, in one of the ways that the session's odds allow. */
void stage_say(stage *self, int who, coproto_type type);
void stage_finish_line(stage *self, int who);
void stage_burst(stage *self);
/* Everyone shows what the relay now thinks of it, and nothing changes. */
void stage_roll_call(stage *self);
/* The host, or a pending client, sends spoilt packets of one type, with a new witness to whom everything is
 * relevant. */
void stage_heckle(stage *self);

#endif
