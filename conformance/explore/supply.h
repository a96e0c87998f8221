/* Which session a lane of an exploration plays next. Random sessions and each of the six kinds are a series
 * of their own, and the series share the time. One thread may use it at a time. */
#ifndef EXPLORE_SUPPLY_H
#define EXPLORE_SUPPLY_H

#include "generator/kinds.h"
#include "link/link.h"

enum { RANDOM_SERIES = KIND_COUNT, SERIES_COUNT };

typedef struct {
    uint32_t seed;
    size_t lanes;
    coproto_time duration;
    struct {
        uint64_t next;
        coproto_time spent; /* by its lanes, with what the sessions under way will at least take */
    } series[SERIES_COUNT];
    coproto_time kinds_spent; /* by sessions that have ended */
    size_t lanes_on_kinds;
} session_supply;

typedef struct {
    size_t series;
    uint64_t number;  /* within the series */
    unsigned variant; /* unless it is random */
} session_id;

/* The same seed, series, number and limits give the same session. One of a kind is passed over if the relay's
 * limits do not allow it, or it would not end within `left`. The very first is a random one. */
session supply_take(session_supply *self, const target *relay, coproto_time left, session_id *id);
void supply_note_ended(session_supply *self, session_id id, const session *played, coproto_time took);

#endif
