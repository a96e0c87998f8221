/* The areas: what the relay has said of each, and who was in it. */
#ifndef CELL_AUTHORITY_JUDGE_AREAS_H
#define CELL_AUTHORITY_JUDGE_AREAS_H

#include "judge/parts.h"
#include "support/number_map.h"

/* One epoch of an area. */
typedef struct {
    double epoch;
    uint32_t owner;
    bool is_released;        /* the relay gave it to nobody without raising the epoch */
    time_span made;          /* until it was first seen */
    coproto_time follows_at; /* when the one before it was first seen; 0 for the area's first */
} term;

/* What one client was last told of an area. */
typedef struct {
    uint32_t holder; /* its connection + 1; slots are reused */
    uint32_t owner;
    double epoch; /* 0 if it has been told nothing */
    coproto_time told;
    bool is_lost; /* it has missed a notice, so nothing is owed until the next */
} view;

typedef struct {
    uint64_t key;
    LIST(term) terms; /* the latest few, by rising epoch */
    LIST(view) views; /* by slot */
    unsigned entries; /* how often a client has sent a transform into it */
    bool is_vague;    /* it was named with a worldspace of zero, so it may be two areas (O-17) */
    bool is_live;
} area;

typedef struct {
    coproto_type notice;
    LIST(area *) areas;
    number_map by_key; /* to the index + 1 */
    LIST(area *) live; /* those about which a notice may be owed */
    bool has_forgotten, lacks_moves;
} atlas;

static inline uint64_t area_key(double cell, double worldspace) {
    return (uint64_t)cell << 32 | (uint64_t)worldspace;
}

/* NULL if it has not been named. */
area *area_find(const atlas *known, uint64_t key);
/* Makes it if need be, which may forget those that are not live. */
area *area_named(atlas *known, uint64_t key);
void area_make_live(atlas *known, area *changed);
void atlas_free(atlas *known);

static inline term *area_latest(const area *each) {
    return each->terms.count > 0 ? &each->terms.items[each->terms.count - 1] : NULL;
}

/* The first whose epoch is at least this, or NULL. */
term *area_term_from(const area *each, double epoch);
view *area_view(area *each, const client *viewer);

/* Whether it has read every notice since this one. */
static inline bool view_is_whole(const view *seen, const client *viewer) {
    return seen->epoch != 0 && !seen->is_lost && viewer->last_gap < seen->told &&
           viewer->behind.latest < seen->told;
}

/* Whether the client was in the area throughout (YES), or at no moment (NO). `own_line` is as for a walk
 * through its scopes. */
certainty area_holds(judge *self, uint64_t key, const client *each, time_span during, coproto_time own_line);

/* Where all that a client has done leaves it, once the relay has handled that. */
typedef struct {
    certainty is_in;
    time_span since; /* when it did what put it there */
} stay;

stay area_stay(judge *self, uint64_t key, const client *each);
/* That of its last transform that may have been accepted; 0 for none. */
uint64_t area_last_named(judge *self, const client *each);

/* judge_notices.c */
void notice_received(judge_part *part, client *recipient, const coproto_packet *packet);
/* judge_owed.c: with `collects`, it reports what is overdue. Returns when the last that is worth waiting for
 * falls due. */
coproto_time notices_review(judge_part *part, bool collects, bool end);

#endif
