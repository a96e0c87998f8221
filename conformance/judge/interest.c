#include "judge/interest.h"

#include "judge/acceptance.h"
#include "judge/measures.h"

static inline bool has_flawed_scope(const coproto_record *members) {
    return coproto_record_is(members, COPROTO_X, COPROTO_IS_FLAWED) ||
           coproto_record_is(members, COPROTO_Y, COPROTO_IS_FLAWED) ||
           coproto_record_is(members, COPROTO_CELL_ID, COPROTO_IS_FLAWED) ||
           coproto_record_is(members, COPROTO_WORLDSPACE_ID, COPROTO_IS_FLAWED);
}

static inline scope scope_of(const client *sender, const coproto_record *members) {
    bool names_worldspace = coproto_record_is(members, COPROTO_WORLDSPACE_ID, COPROTO_IS_GIVEN);
    return (scope){
        .kind = has_flawed_scope(members) ? SCOPE_UNKNOWN : SCOPE_KNOWN,
        .cell = members->value[COPROTO_CELL_ID],
        .worldspace = members->value[COPROTO_WORLDSPACE_ID],
        .x = members->value[COPROTO_X],
        .y = members->value[COPROTO_Y],
        .has_worldspace = coproto_record_has(members, COPROTO_WORLDSPACE_ID),
        .vague = sender != NULL && sender->activation.tried_gameplay && !names_worldspace,
    };
}

scope interest_scope_of(const client *sender, const coproto_record *members) {
    return scope_of(sender, members);
}

/* Inline, as it runs for every pair of scopes, and returning the structure costs more than the work. */
static inline relevance between(const judge *self, const scope *a, const scope *b) {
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
    certainty near = within_range(coproto_interest_radius(&self->settings.limits), (point){a->x, a->y, 0},
                                  (point){b->x, b->y, 0});
    if (near == NO) {
        return (relevance){.relevant = NO, .reason = COPROTO_INT_3};
    }
    return a->worldspace == 0 ? (relevance){.relevant = MAYBE, .reason = COPROTO_O_17}
                              : (relevance){.relevant = near, .reason = COPROTO_INT_2};
}

static const stream *scopes_of(const client *owner) {
    return &owner->streams[COPROTO_TRANSFORM];
}

/* How many of the kept lines were sent by then. */
static size_t stream_count_until(const stream *lines, coproto_time moment) {
    size_t low = 0;
    size_t high = lines->kept.count;
    if (high == 0 || lines->kept.items[high - 1]->sent <= moment) {
        return high;
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lines->kept.items[middle]->sent <= moment) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

scope_walk walk_scopes(const client *owner, time_span during, coproto_time own_line) {
    const stream *lines = scopes_of(owner);
    size_t count = stream_count_until(lines, during.latest);
    /* An unreliable transform may overtake the client's own line. */
    while (count < lines->kept.count && lines->kept.items[count]->is_unreliable &&
           lines->kept.items[count]->sent < own_line + JUDGE_DEADLINE && own_line != 0) {
        count++;
    }
    return (scope_walk){owner, during, own_line, count, false, NULL};
}

bool next_scope(judge *self, scope_walk *walk, scope *found) {
    if (walk->ended) {
        return false;
    }
    const stream *lines = scopes_of(walk->owner);
    while (walk->left > 0) {
        const sent_line *move = lines->kept.items[--walk->left];
        if (move->sent < walk->owner->unknown_line_at) {
            break;
        }
        certainty accepted = acceptance_of(self, walk->owner, move);
        if (accepted != NO) {
            walk->ended = accepted == YES && (move->done <= walk->during.earliest ||
                                              (move->sent < walk->own_line && !move->is_unsure));
            *found = scope_of(walk->owner, &move->members);
            walk->move = move;
            return true;
        }
    }
    walk->ended = true;
    walk->move = NULL;
    *found = (scope){.kind = lines->lost || walk->owner->unknown_line_at != 0 ? SCOPE_UNKNOWN : SCOPE_NONE};
    return true;
}

bool interest_may_move(judge *self, const client *sender, const coproto_record *members) {
    scope next = scope_of(sender, members);
    scope_walk walk = walk_scopes(sender, (time_span){self->now, self->now - 1}, self->now);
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

relevance interest_of_scope(judge *self, const scope *subject, const client *viewer, time_span during) {
    relevance answer = {.relevant = MAYBE, .reason = COPROTO_RULE_NONE};
    bool first = true;
    scope_walk walk = walk_scopes(viewer, during, 0);
    scope view;
    while (next_scope(self, &walk, &view) && agrees(&answer, &first, between(self, subject, &view))) {
    }
    /* An open choice is the reason only if no other scope could be. */
    answer.reason = answer.relevant == MAYBE && !walk.ended ? COPROTO_RULE_NONE : answer.reason;
    return answer;
}

bool interest_may_be_certain(judge *self, const scope *subject, const client *viewer, time_span during) {
    scope_walk walk = walk_scopes(viewer, during, 0);
    scope view;
    return next_scope(self, &walk, &view) && between(self, subject, &view).relevant == YES;
}

relevance interest_of_sender(judge *self, const client *sender, const sent_line *sent, const client *viewer,
                             time_span during, certainty unscoped) {
    relevance answer = {.relevant = MAYBE, .reason = COPROTO_RULE_NONE};
    bool first = true;
    scope_walk walk = walk_scopes(sender, during, sent->sent);
    for (scope own; next_scope(self, &walk, &own);) {
        relevance next = own.kind == SCOPE_NONE || (own.vague && unscoped != YES)
                             ? (relevance){.relevant = unscoped,
                                           .reason = unscoped == YES          ? COPROTO_INT_4
                                                     : own.kind == SCOPE_NONE ? COPROTO_O_15
                                                                              : COPROTO_O_20}
                             : interest_of_scope(self, &own, viewer, during);
        if (!agrees(&answer, &first, next)) {
            break;
        }
    }
    return answer;
}

scope interest_latest_scope(judge *self, const client *owner, coproto_time moment) {
    scope latest = {.kind = SCOPE_UNKNOWN};
    scope_walk walk = walk_scopes(owner, (time_span){moment, moment}, moment);
    next_scope(self, &walk, &latest);
    return latest;
}

/* The scope that the client's `back`th transform before `moment` names, rejected or not. */
static bool named_scope(const client *owner, coproto_time moment, size_t back, scope *found) {
    const stream *lines = scopes_of(owner);
    size_t count = stream_count_until(lines, moment - 1);
    if (back >= count) {
        return false;
    }
    *found = scope_of(owner, &lines->kept.items[count - 1 - back]->members);
    return true;
}

bool interest_stale_scope_explains(const judge *self, const client *sender, const sent_line *sent,
                                   const client *viewer, certainty outcome) {
    scope subject = scope_of(sender, &sent->members);
    scope view = {.kind = SCOPE_NONE};
    scope other;
    if (named_scope(viewer, sent->sent, 0, &view) && between(self, &subject, &view).relevant == outcome) {
        return true;
    }
    return (named_scope(viewer, sent->sent, 1, &other) &&
            between(self, &subject, &other).relevant == outcome) ||
           (named_scope(sender, sent->sent, 0, &other) && between(self, &other, &view).relevant == outcome);
}
