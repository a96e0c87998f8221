#include "judge_moves.h"

#include "judge/parts.h"

#define WORLD_EDGE 393216
#define CROSSING_GAP (COPROTO_SECOND / 4)
#define LONGEST_GAIN (5 * COPROTO_SECOND)

enum { MOST_JUMPS = 12, MOST_CROSSINGS = 30, MOST_DOUBTFUL = 32, MOST_LOOKED_AT = 1024 };

bool next_before(move_walk *walk, const move **found) {
    static const move UNKNOWN = {.type = MOVE_UNKNOWN, .handled.latest = NEVER, .cell_left = -1};
    if (walk->ended) {
        return false;
    }
    while (walk->next != walk->first && walk->taken++ < MOST_LOOKED_AT) {
        const move *each = --walk->next;
        if (each->accepted != NO) {
            walk->taken += MOST_LOOKED_AT / MOST_DOUBTFUL;
            /* One that was overtaken by a refused move is accepted after that. */
            bool may_be_later = each->is_unsure && each->handled.latest > walk->sent;
            walk->ended = (each->accepted == YES && !may_be_later) || !each->to.is_known;
            *found = each;
            return true;
        }
    }
    walk->ended = true;
    *found = walk->next != walk->first ? &UNKNOWN : NULL;
    return true;
}

static time_span time_since(const move *before, const move *latest) {
    return before->clock_jumps == latest->clock_jumps
               ? time_between(before->handled, latest->handled, CLOCK_SLACK)
               : (time_span){0, NEVER};
}

static double allowance_after(coproto_time elapsed) {
    return 512 + 2500 * ((double)earlier(elapsed, LONGEST_GAIN) / (double)COPROTO_SECOND);
}

static certainty is_within(double times, const move *before, const move *latest) {
    time_span elapsed = time_since(before, latest);
    return one_of(within_range(times * allowance_after(elapsed.earliest), before->to.at, latest->to.at),
                  within_range(times * allowance_after(elapsed.latest), before->to.at, latest->to.at));
}

/* Whether the clock and the budget of jumps, or of crossings, allow one more. A return is free, but a relay
 * may take it for the last crossing. */
static certainty has_room(const move *first, const move *latest, bool for_jump) {
    size_t most = for_jump ? MOST_JUMPS : MOST_CROSSINGS;
    size_t at_least = 0;
    size_t at_most = 0;
    certainty is_too_soon = NO;
    for (const move *each = latest; each != first && at_least < most;) {
        if (latest - --each > MOST_LOOKED_AT) {
            at_most = most;
            break;
        }
        certainty spent = both(each->accepted, for_jump ? each->ruling.is_jump : each->ruling.is_crossing);
        certainty timed =
            either(spent, for_jump ? NO : both(both(each->accepted, each->ruling.is_return), MAYBE));
        if (timed == NO) {
            continue;
        }
        time_span elapsed = time_since(each, latest);
        certainty counts = both(spent, opposite(lasts_at_least(elapsed, BUDGET_WINDOW)));
        is_too_soon =
            either(is_too_soon,
                   both(timed, opposite(lasts_at_least(elapsed, for_jump ? COPROTO_SECOND : CROSSING_GAP))));
        at_least += counts == YES;
        at_most += counts == NO ? 0 : each->type == MOVE_UNKNOWN && each->position == SIZE_MAX ? most : 1;
    }
    return both(opposite(is_too_soon), at_least >= most ? NO : at_most < most ? YES : MAYBE);
}

/* The cell just left is that of the last crossing to some relays, and that of any last change to others. */
static certainty is_return(const move *first, const move *latest) {
    certainty is = NO;
    bool is_last_change = true;
    for (const move *each = latest; each != first && latest - each < MOST_LOOKED_AT;) {
        if ((--each)->accepted == NO || each->cell_left == 0) {
            continue;
        }
        bool is_sure = each->accepted == YES && each->cell_left > 0 &&
                       either(each->ruling.is_crossing, each->ruling.is_return) == YES;
        if (each->cell_left < 0 || each->cell_left == latest->to.cell) {
            is = is_sure && is_last_change ? YES : MAYBE;
        }
        if (is_sure || is != NO) {
            return is;
        }
        is_last_change = false;
    }
    return latest - first >= MOST_LOOKED_AT ? MAYBE : NO;
}

static certainty shares_worldspace(const move_place *from, const move_place *to) {
    return from->worldspace != to->worldspace                     ? NO
           : from->has_zero_worldspace != to->has_zero_worldspace ? MAYBE
                                                                  : YES;
}

static move_ruling rule_on_jump(const move *first, const move *latest) {
    return (move_ruling){.refused = {opposite(has_room(first, latest, true)), COPROTO_MOV_3,
                                     "got a jump of @ that came too soon, or was one too many"},
                         .is_jump = YES};
}

static move_ruling one_ruling_of(move_ruling one, move_ruling other) {
    one.refused.is_due = one_of(one.refused.is_due, other.refused.is_due);
    one.is_jump = one_of(one.is_jump, other.is_jump);
    one.is_crossing = one_of(one.is_crossing, other.is_crossing);
    one.is_return = one_of(one.is_return, other.is_return);
    one.allows_close |= other.allows_close;
    return one;
}

/* The rules leave open whether a crossing that comes too soon is refused, or is taken as a jump. */
static move_ruling rule_on_crossing(const move *first, const move *before, const move *latest) {
    move_ruling made = {
        .refused = {NO, COPROTO_MOV_2, "got a crossing of @ that came too soon, or was one too many"}};
    if (before->to.cell == latest->to.cell) {
        return made;
    }
    made.is_return = is_return(first, latest);
    made.is_crossing = opposite(made.is_return);
    made.refused.is_due = opposite(either(made.is_return, has_room(first, latest, false)));
    move_ruling as_jump = rule_on_jump(first, latest);
    return made.refused.is_due == NO || as_jump.refused.is_due == YES ? made : one_ruling_of(made, as_jump);
}

static move_ruling rule_after(const move *first, const move *before, const move *latest) {
    if (before == NULL) {
        return (move_ruling){.refused = {NO, COPROTO_MOV_1, NULL},
                             .is_jump = latest->type != MOVE_NORMAL ? MAYBE : NO};
    }
    if (latest->type == MOVE_UNKNOWN || !before->to.is_known || !latest->to.is_known) {
        certainty spends = latest->type == MOVE_NORMAL ? NO : MAYBE;
        return (move_ruling){{MAYBE, COPROTO_MOV_4, NULL}, spends, spends, spends, true};
    }
    certainty stays = both(is_within(1, before, latest), shares_worldspace(&before->to, &latest->to));
    move_ruling made = {
        .refused = {YES, COPROTO_MOV_1, "got a spawn or load of @ that was not its first transform"}};
    if (latest->type == MOVE_NORMAL) {
        made.refused = (refusal){
            opposite(both(stays, surely(before->to.cell == latest->to.cell))), COPROTO_MOV_4,
            "got a normal move of @ that was past its allowance, or into another cell or worldspace"};
    } else if (latest->type != MOVE_SPAWN) {
        certainty outdoors = latest->to.worldspace != 0 ? YES : latest->to.has_zero_worldspace ? MAYBE : NO;
        certainty crosses = both(surely(latest->type == MOVE_CELL_CHANGE), both(stays, outdoors));
        made = crosses == NO ? rule_on_jump(first, latest)
               : crosses == YES
                   ? rule_on_crossing(first, before, latest)
                   : one_ruling_of(rule_on_crossing(first, before, latest), rule_on_jump(first, latest));
    }
    made.allows_close = made.refused.is_due != NO && is_within(4, before, latest) != YES;
    return made;
}

void move_rule_on(const move *first, move *latest) {
    move_walk walk = walk_before(first, latest);
    bool is_first = true;
    for (const move *before; next_before(&walk, &before); is_first = false) {
        move_ruling next = rule_after(first, before, latest);
        double left = before == NULL                                 ? 0
                      : !before->to.is_known || !latest->to.is_known ? -1
                      : before->to.cell != latest->to.cell           ? before->to.cell
                                                                     : 0;
        latest->ruling = is_first ? next : one_ruling_of(latest->ruling, next);
        latest->cell_left = is_first || left == latest->cell_left ? left : -1;
    }
    point at = latest->to.at;
    if (fmax(fabs(at.x), fmax(fabs(at.y), fabs(at.z))) > WORLD_EDGE) {
        latest->ruling.refused.is_due = either(latest->ruling.refused.is_due, MAYBE);
        latest->ruling.allows_close = true;
    }
}
