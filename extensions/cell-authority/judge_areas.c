#include "judge_areas.h"

#include "judge/acceptance.h"
#include "judge/interest.h"
#include "judge/session.h"

#include <stdlib.h>

enum { MOST_AREAS = 8192 };

area *area_find(const atlas *known, uint64_t key) {
    uint32_t number = number_map_get(&known->by_key, key);
    return number != 0 ? known->areas.items[number - 1] : NULL;
}

static void area_free(area *freed) {
    free(freed->terms.items);
    free(freed->views.items);
    free(freed);
}

static void forget_idle_areas(atlas *known) {
    size_t kept = 0;
    number_map_free(&known->by_key);
    known->by_key = (number_map){0};
    for (size_t i = 0; i < known->areas.count; i++) {
        area *each = known->areas.items[i];
        if (each->is_live) {
            known->areas.items[kept++] = each;
            number_map_set(&known->by_key, each->key, (uint32_t)kept);
        } else {
            area_free(each);
        }
    }
    known->areas.count = kept;
    known->has_forgotten = true;
}

area *area_named(atlas *known, uint64_t key) {
    area *found = area_find(known, key);
    if (found != NULL) {
        return found;
    }
    if (known->areas.count >= MOST_AREAS + known->live.count) {
        forget_idle_areas(known);
    }
    found = memory_new(sizeof *found);
    found->key = key;
    LIST_ADD(known->areas, found);
    number_map_set(&known->by_key, key, (uint32_t)known->areas.count);
    return found;
}

void area_make_live(atlas *known, area *changed) {
    if (!changed->is_live) {
        changed->is_live = true;
        LIST_ADD(known->live, changed);
    }
}

void atlas_free(atlas *known) {
    for (size_t i = 0; i < known->areas.count; i++) {
        area_free(known->areas.items[i]);
    }
    free(known->areas.items);
    free(known->live.items);
    number_map_free(&known->by_key);
}

term *area_term_from(const area *each, double epoch) {
    term *found = NULL;
    for (size_t i = each->terms.count; i-- > 0 && each->terms.items[i].epoch >= epoch;) {
        found = &each->terms.items[i];
    }
    return found;
}

view *area_view(area *each, const client *viewer) {
    while (each->views.count <= viewer->slot) {
        LIST_ADD(each->views, (view){0});
    }
    view *own = &each->views.items[viewer->slot];
    if (own->holder != viewer->connection + 1) {
        *own = (view){.holder = viewer->connection + 1};
    }
    return own;
}

/* A relay may put a client with too little scope (O-20) in no area. */
static certainty is_in(uint64_t key, const scope *where) {
    if (where->kind != SCOPE_KNOWN) {
        return where->kind == SCOPE_NONE ? NO : MAYBE;
    }
    return area_key(where->cell, where->worldspace) != key ? NO : where->vague ? MAYBE : YES;
}

certainty area_holds(judge *self, uint64_t key, const client *each, time_span during, coproto_time own_line) {
    if (each->leave.latest < during.earliest) {
        return NO;
    }
    scope_walk walk = walk_scopes(each, during, own_line);
    scope where;
    next_scope(self, &walk, &where);
    certainty holds = is_in(key, &where);
    while (holds != MAYBE && next_scope(self, &walk, &where)) {
        holds = one_of(holds, is_in(key, &where));
    }
    return both(holds, each->leave.earliest > during.latest ? YES : MAYBE);
}

uint64_t area_last_named(judge *self, const client *each) {
    scope where = interest_latest_scope(self, each, NEVER);
    return where.kind == SCOPE_KNOWN ? area_key(where.cell, where.worldspace) : 0;
}

stay area_stay(judge *self, uint64_t key, const client *each) {
    if (each->closed != NEVER) {
        return (stay){NO,
                      {each->leave.earliest,
                       later(each->closed, each->ended_by_relay ? 0 : each->traffic.backlog_until)}};
    }
    stay found = {MAYBE, {NEVER, NEVER}};
    certainty side = MAYBE;
    const stream *lines = &each->streams[COPROTO_TRANSFORM];
    /* Further back, it makes no difference to what is overdue. */
    coproto_time long_ago = self->now - 3 * self->settings.deadline;
    for (size_t i = lines->kept.count;
         each->leave.earliest == NEVER && found.since.latest > long_ago && i-- > 0;) {
        const sent_line *move = lines->kept.items[i];
        certainty accepted = acceptance_of(self, each, move);
        scope where = interest_scope_of(each, &move->members);
        certainty here = move->sent < each->unknown_line_at ? MAYBE : is_in(key, &where);
        if (accepted == NO && move->sent >= each->unknown_line_at) {
            continue;
        }
        if (here == MAYBE || (side != MAYBE && here != side)) {
            break;
        }
        side = here;
        found.since.earliest = move->sent;
        if (accepted == YES) {
            found.is_in = side;
            found.since.latest = later(move->sent, move->done - self->settings.deadline);
        }
    }
    return found;
}
