#include "explore/supply.h"

#include "explore/session_play.h"
#include "generator/generator.h"

/* No session takes more than this part of all lanes' time. */
enum { LONGEST_PART = 4 };

/* What a kind is charged for each session that it draws, so that one which never fits is seldom asked. */
#define DRAW_COST (50 * COPROTO_MILLISECOND)

/* The kinds have half of the time, and half of the lanes at most. */
static size_t next_series(const session_supply *self) {
    if (self->kinds_spent >= self->series[RANDOM_SERIES].spent || 2 * self->lanes_on_kinds >= self->lanes) {
        return RANDOM_SERIES;
    }
    size_t neediest = 0;
    for (size_t kind = 1; kind < KIND_COUNT; kind++) {
        neediest = self->series[kind].spent < self->series[neediest].spent ? kind : neediest;
    }
    return neediest;
}

/* The connections of one address would be paced, and that pulls apart what the session brings together. */
static bool suits_addresses(const session *drawn, const target *relay) {
    unsigned connections = 0;
    unsigned rounds = 1;
    size_t loop_end = 0;
    for (size_t i = 0; i < drawn->moves.count; i++) {
        const move *each = &drawn->moves.items[i];
        if (each->kind == MOVE_LOOP) {
            rounds = each->count;
            loop_end = session_block_end(drawn, i);
        }
        connections += !move_opens_client(each) ? 0 : i < loop_end ? rounds : 1;
    }
    return !relay->one_address || connections <= relay->limits.attempts_per_window;
}

static bool fits(const session_supply *self, const session *drawn, const target *relay, coproto_time left) {
    coproto_time least = session_least_time(drawn);
    return least + least / 10 < left && least <= self->duration / LONGEST_PART * (coproto_time)self->lanes &&
           least < relay->limits.idle_timeout && suits_addresses(drawn, relay);
}

static bool take_of_kind(session_supply *self, const target *relay, coproto_time left, session_id *id,
                         session *drawn) {
    random_source scrambler = {((uint64_t)self->seed << 32 ^ id->number) * KIND_COUNT + id->series};
    random_source source = {random_below(&scrambler, SIZE_MAX)};
    const char *unfit = NULL;
    id->variant = kinds_draw(id->series, &source);
    *drawn = kinds_build(id->variant, random_below(&source, SIZE_MAX), &relay->limits, &unfit);
    self->series[id->series].spent += DRAW_COST;
    if (unfit != NULL || !fits(self, drawn, relay, left)) {
        session_free(drawn);
        return false;
    }
    drawn->wants_fresh_relay = session_is_long(drawn);
    self->series[id->series].spent += session_least_time(drawn);
    self->lanes_on_kinds++;
    return true;
}

static session_id next_of(session_supply *self, size_t series) {
    return (session_id){.series = series, .number = self->series[series].next++};
}

session supply_take(session_supply *self, const target *relay, coproto_time left, session_id *id) {
    size_t series = next_series(self);
    if (series != RANDOM_SERIES) {
        session drawn;
        *id = next_of(self, series);
        if (take_of_kind(self, relay, left, id, &drawn)) {
            return drawn;
        }
    }
    *id = next_of(self, RANDOM_SERIES);
    return session_generate(self->seed, id->number, &relay->limits, relay->one_address);
}

void supply_note_ended(session_supply *self, session_id id, const session *played, coproto_time took) {
    self->series[id.series].spent += took;
    if (id.series != RANDOM_SERIES) {
        self->series[id.series].spent -= session_least_time(played);
        self->kinds_spent += took;
        self->lanes_on_kinds--;
    }
}
