/* What the generator believes about the session that it is making. It only guides the choices: the judge
 * decides what really holds. */
#ifndef GENERATOR_GENERATION_H
#define GENERATOR_GENERATION_H

#include "generator/session.h"
#include "support/random.h"

#include <coproto/descriptor.h>

enum { MAP_CELLS = 3, MAP_WORLDSPACES = 2, MOST_PARTICIPANTS = 40 };

/* A move's text for a hello that activates. */
char *generation_hello(void);

/* A distance under the standard interest radius, stretched to the relay's. */
static inline double generation_scaled(const coproto_limits *limits, double distance) {
    return distance * coproto_interest_radius(limits) / COPROTO_INTEREST_RADIUS;
}

typedef struct {
    double x, y;
    uint32_t cell, worldspace; /* a worldspace of 0 is none */
} place;

typedef struct {
    bool open;
    bool active;        /* it has asked to be */
    bool joined;        /* every legal relay has activated it */
    bool may_be_closed; /* a legal relay may have closed it */
    bool is_group;      /* a crowd, or visitors: it has no id to name, and only leaves */
    unsigned size;      /* its connections */
    unsigned lines;
    place at;
    uint32_t sequence;
    char *unsent; /* the rest of a line that it has begun, or NULL */
} participant;

/* Each session draws its own: "one in so many", with 0 for never. */
typedef struct {
    size_t odd, unknown_member, spelled, forged, cut, lengthened, racing;
} generation_odds;

typedef struct {
    random_source source;
    const coproto_limits *limits;
    session *made;
    participant participants[MOST_PARTICIPANTS];
    unsigned participant_count;
    int host;         /* -1 for none */
    int fixed_target; /* of every packet that has a target; -1 for any */
    generation_odds odds;
    uint32_t cells[MAP_CELLS], worldspaces[MAP_WORLDSPACES];
    bool outdoors;
    bool stands_still; /* transforms keep their sender's scope */
    unsigned connections_left, shared_address_left;
} generation;

static inline bool generation_chance(generation *self, size_t odds) {
    return odds != 0 && random_one_in(&self->source, odds);
}

typedef bool participant_filter(const participant *candidate);

/* A single client that the filter picks, or -1. */
int participant_pick(generation *self, participant_filter *picks);
bool participant_is_any(const participant *candidate);
bool participant_is_playing(const participant *candidate);
bool participant_is_pending(const participant *candidate);
bool participant_is_safe(const participant *candidate);
void participant_note_active(generation *self, int who);

#endif
