#include "judge/interest.h"

#include "judge/session.h"

#include <float.h>
#include <math.h>

#define RADIUS 8192.0
#define SCOPE_MEMBERS                                                                                        \
    (COPROTO_BIT(COPROTO_X) | COPROTO_BIT(COPROTO_Y) | COPROTO_BIT(COPROTO_CELL_ID) |                        \
     COPROTO_BIT(COPROTO_WORLDSPACE_ID))

scope interest_scope_of(const client *sender, const coproto_record *members) {
    bool names_worldspace = (members->given & COPROTO_BIT(COPROTO_WORLDSPACE_ID)) != 0;
    return (scope){
        .kind = (members->flawed & SCOPE_MEMBERS) != 0 ? SCOPE_UNKNOWN : SCOPE_KNOWN,
        .cell = members->value[COPROTO_CELL_ID],
        .worldspace = members->value[COPROTO_WORLDSPACE_ID],
        .x = members->value[COPROTO_X],
        .y = members->value[COPROTO_Y],
        .has_worldspace = coproto_record_has(members, COPROTO_WORLDSPACE_ID),
        .vague = sender != NULL && sender->activation.tried_gameplay && !names_worldspace,
    };
}

static bool is_float(double value) {
    return fabs(value) < FLT_MAX && (double)(float)value == value;
}

/* A relay may reckon in 32-bit floats, so near the radius only exact sums decide. */
static certainty within_radius(const scope *a, const scope *b) {
    double dx = a->x - b->x;
    double dy = a->y - b->y;
    double distance = sqrt(dx * dx + dy * dy);
    double margin = 4 * FLT_EPSILON * (RADIUS + fabs(a->x) + fabs(a->y));
    if (fabs(distance - RADIUS) > margin) {
        return distance < RADIUS ? YES : NO;
    }
    bool exact_inputs = is_float(a->x) && is_float(a->y) && is_float(b->x) && is_float(b->y);
    if (exact_inputs && distance == RADIUS && (dx == 0 || dy == 0)) {
        return YES;
    }
    if (exact_inputs && fabs(distance - RADIUS) > 4 * FLT_EPSILON * RADIUS) {
        return distance < RADIUS ? YES : NO;
    }
    return MAYBE;
}

static relevance between(const scope *a, const scope *b) {
    if (a->kind == SCOPE_NONE || b->kind == SCOPE_NONE) {
        return (relevance){.relevant = YES, .reason = COPROTO_INT_4};
    }
    if (a->kind == SCOPE_UNKNOWN || b->kind == SCOPE_UNKNOWN) {
        return (relevance){.relevant = MAYBE, .reason = COPROTO_RULE_NONE};
    }
    if (a->cell == b->cell) {
        return (relevance){.relevant = YES, .reason = COPROTO_INT_1};
    }
    if (a->vague || b->vague) {
        return (relevance){.relevant = MAYBE, .reason = COPROTO_O_20};
    }
    if (!a->has_worldspace || !b->has_worldspace || a->worldspace != b->worldspace) {
        return (relevance){.relevant = NO, .reason = COPROTO_INT_3};
    }
    certainty near = within_radius(a, b);
    if (near == NO) {
        return (relevance){.relevant = NO, .reason = COPROTO_INT_3};
    }
    return a->worldspace == 0 ? (relevance){.relevant = MAYBE, .reason = COPROTO_O_17}
                              : (relevance){.relevant = near, .reason = COPROTO_INT_2};
}

/* Walks back through the scopes that a client may have had. */
typedef struct {
    const client *owner;
    span during;
    coproto_time own_line; /* for its own line, order alone shows the earlier ones handled */
    size_t left;
    bool ended;
} scope_walk;

static scope_walk walk_scopes(const client *owner, span during, coproto_time own_line) {
    return (scope_walk){owner, during, own_line, owner->streams[COPROTO_TRANSFORM].kept.count, false};
}

static bool next_scope(judge *self, scope_walk *walk, scope *found) {
    if (walk->ended) {
        return false;
    }
    const stream *lines = &walk->owner->streams[COPROTO_TRANSFORM];
    while (walk->left > 0) {
        const action *move = lines->kept.items[--walk->left];
        if (move->sent > walk->during.latest) {
            continue;
        }
        if (move->sent < walk->owner->unreadable_at) {
            break;
        }
        certainty accepted = session_accepted(self, walk->owner, move);
        if (accepted != NO) {
            walk->ended =
                accepted == YES && (move->done <= walk->during.earliest || move->sent < walk->own_line);
            *found = interest_scope_of(walk->owner, &move->members);
            return true;
        }
    }
    walk->ended = true;
    *found = (scope){.kind = lines->lost || walk->owner->unreadable_at != 0 ? SCOPE_UNKNOWN : SCOPE_NONE};
    return true;
}

bool interest_may_move(judge *self, const client *sender, const coproto_record *members) {
    scope next = interest_scope_of(sender, members);
    scope_walk walk = walk_scopes(sender, (span){self->now, self->now - 1}, self->now);
    for (scope last; next_scope(self, &walk, &last);) {
        if (last.kind != SCOPE_KNOWN || next.kind != SCOPE_KNOWN || last.cell != next.cell ||
            last.x != next.x || last.y != next.y || last.worldspace != next.worldspace ||
            last.has_worldspace != next.has_worldspace || last.vague != next.vague) {
            return true;
        }
    }
    return false;
}

/* Folds one more possibility in, and says whether further ones could still change the answer. */
static bool agrees(relevance *so_far, bool *first, relevance next) {
    if (*first) {
        *so_far = next;
        *first = false;
    } else if (so_far->relevant != next.relevant) {
        *so_far = (relevance){.relevant = MAYBE, .reason = COPROTO_RULE_NONE};
    } else if (so_far->reason != next.reason) {
        so_far->other_reason = next.reason;
    }
    return so_far->relevant != MAYBE;
}

relevance interest_of_scope(judge *self, const scope *subject, const client *viewer, span during) {
    relevance answer = {.relevant = MAYBE, .reason = COPROTO_RULE_NONE};
    bool first = true;
    scope_walk walk = walk_scopes(viewer, during, 0);
    scope view;
    while (next_scope(self, &walk, &view) && agrees(&answer, &first, between(subject, &view))) {
    }
    return answer;
}

relevance interest_of_sender(judge *self, const client *sender, const action *sent, const client *viewer,
                             span during, certainty unscoped) {
    relevance answer = {.relevant = MAYBE, .reason = COPROTO_RULE_NONE};
    bool first = true;
    scope_walk walk = walk_scopes(sender, during, sent->sent);
    for (scope own; next_scope(self, &walk, &own);) {
        relevance next =
            own.kind == SCOPE_NONE || (own.vague && unscoped != YES)
                ? (relevance){.relevant = unscoped, .reason = unscoped == YES ? COPROTO_INT_4 : COPROTO_O_15}
                : interest_of_scope(self, &own, viewer, during);
        if (!agrees(&answer, &first, next)) {
            break;
        }
    }
    return answer;
}

/* The scope that the client's `back`th transform before `moment` names, rejected or not. */
static bool named_scope(const client *owner, coproto_time moment, size_t back, scope *found) {
    const stream *lines = &owner->streams[COPROTO_TRANSFORM];
    size_t count = lines->kept.count;
    while (count > 0 && lines->kept.items[count - 1]->sent >= moment) {
        count--;
    }
    if (back >= count) {
        return false;
    }
    *found = interest_scope_of(owner, &lines->kept.items[count - 1 - back]->members);
    return true;
}

bool interest_stale_scope_explains(const client *sender, const action *sent, const client *viewer,
                                   certainty outcome) {
    scope subject = interest_scope_of(sender, &sent->members);
    scope view = {.kind = SCOPE_NONE};
    scope other;
    if (named_scope(viewer, sent->sent, 0, &view) && between(&subject, &view).relevant == outcome) {
        return true;
    }
    return (named_scope(viewer, sent->sent, 1, &other) && between(&subject, &other).relevant == outcome) ||
           (named_scope(sender, sent->sent, 0, &other) && between(&other, &view).relevant == outcome);
}
