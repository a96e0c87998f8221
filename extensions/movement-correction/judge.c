/* movement-correction in the judge: each client's moves, and the corrections that answer them. */
#include "judge_moves.h"

#include "judge/acceptance.h"
#include "judge/backlog.h"
#include "judge/delivery.h"
#include "judge/findings.h"
#include "judge/interest.h"
#include "judge/lines.h"
#include "judge/parts.h"
#include "judge/session.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    LIST(move) moves;
    size_t unjudged; /* from here on, their deadline has not passed */
} mover;

static move_type type_of(const sent_line *line, const coproto_packet *packet) {
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(packet->json, "movementType"));
    if (line->is_unknown ||
        coproto_record_is(&line->members, coproto_member_of(COPROTO_TRANSFORM, "movementType"),
                          COPROTO_IS_FLAWED)) {
        return MOVE_UNKNOWN;
    }
    return name == NULL || strcmp(name, "normal") == 0               ? MOVE_NORMAL
           : strcmp(name, "cell_change") == 0                        ? MOVE_CELL_CHANGE
           : strcmp(name, "spawn") == 0 || strcmp(name, "load") == 0 ? MOVE_SPAWN
                                                                     : MOVE_JUMP;
}

static move_place place_of(const coproto_record *members) {
    scope where = interest_scope_of(NULL, members);
    return (move_place){.at = point_of(members),
                        .angle = members->value[COPROTO_ANGLE_Z],
                        .cell = where.cell,
                        .worldspace = where.worldspace,
                        .has_zero_worldspace = where.has_worldspace && where.worldspace == 0,
                        .is_known = where.kind == SCOPE_KNOWN &&
                                    !coproto_record_is(members, COPROTO_Z, COPROTO_IS_FLAWED) &&
                                    !coproto_record_is(members, COPROTO_ANGLE_Z, COPROTO_IS_FLAWED)};
}

/* NULL if it is none, or is forgotten. */
static sent_line *line_of(const client *sender, const move *made) {
    const stream *lines = &sender->streams[COPROTO_TRANSFORM];
    return made->position >= lines->first && made->position < stream_end(lines)
               ? stream_at(lines, made->position)
               : NULL;
}

/* Brings one move up to date with its line, and the line with the ruling. */
static void review_move(judge *self, client *sender, mover *own, move *made) {
    sent_line *line = line_of(sender, made);
    if (line == NULL) {
        return;
    }
    made->handled = (time_span){line->sent, earlier(made->handled.latest, handling_of(line).latest)};
    made->is_unsure = line->is_unsure;
    if (line->members.fate != COPROTO_MUST_REJECT) {
        move_rule_on(own->moves.items, made);
        line->refused = made->ruling.refused;
        line->refused.is_due = line->refused.is_due == MAYBE ? made->shown_refused : line->refused.is_due;
    }
    made->accepted = acceptance_of(self, sender, line);
}

static void review(judge *self, client *sender, mover *own) {
    for (size_t i = own->unjudged; i < own->moves.count; i++) {
        review_move(self, sender, own, &own->moves.items[i]);
    }
}

static void sent(judge_part *part, client *sender, sent_line *line, const coproto_packet *packet) {
    judge *self = part->whole;
    mover *own = part_state_of(part, sender);
    move made = {.position = SIZE_MAX,
                 .type = MOVE_UNKNOWN,
                 .handled = handling_of(line),
                 .clock_jumps = self->verdict.clock_jumps,
                 .accepted = MAYBE,
                 .ruling = {{MAYBE, COPROTO_MOV_4, NULL}, MAYBE, MAYBE, MAYBE, true},
                 .cell_left = -1,
                 .shown_refused = MAYBE};
    /* A cut has only the last transform from before its lead-in. */
    bool lacks_past =
        line->type == COPROTO_TRANSFORM && line->sent < self->settings.window->from - WINDOW_LEAD_IN;
    if (lacks_past || (line->is_unknown && line->type != COPROTO_TRANSFORM)) {
        LIST_ADD(own->moves, made);
    }
    if (line->type == COPROTO_TRANSFORM) {
        made.position = stream_end(&sender->streams[COPROTO_TRANSFORM]) - 1;
        made.type = type_of(line, packet);
        made.to = place_of(&line->members);
        made.to.is_known &= !line->is_unknown;
        LIST_ADD(own->moves, made);
        review_move(self, sender, own, &own->moves.items[own->moves.count - 1]);
    }
    if ((line->type == COPROTO_TRANSFORM || line->is_unknown) && line->members.fate != COPROTO_MUST_REJECT &&
        own->moves.items[own->moves.count - 1].ruling.allows_close) {
        excuse_grant(self, sender,
                     (excuse){.kind = EXCUSE_REJECTED_LINE,
                              .during = {line->sent, line->flushed + late_allowance(self)}});
    }
}

static void copied(judge_part *part, const delivery *route, bool is_catch_up) {
    (void)is_catch_up;
    mover *own = part_state_of(part, route->sender);
    const sent_line *line = route->sent;
    if (line->type != COPROTO_TRANSFORM || line->witnessed_at != part->whole->now) {
        return;
    }
    for (size_t i = own->moves.count; i-- > own->unjudged;) {
        move *made = &own->moves.items[i];
        if (made->position == route->position) {
            review_move(part->whole, route->sender, own, made);
            note_exercised(part->whole,
                           rule_if(made->ruling.refused.is_due == NO, made->ruling.refused.rule));
            return;
        }
    }
}

static bool is_same_place(const move_place *accepted, const move_place *told) {
    const coproto_field *number = coproto_field_find(coproto_describe(COPROTO_TRANSFORM), "x");
    return !accepted->is_known || (accepted->cell == told->cell && accepted->worldspace == told->worldspace &&
                                   coproto_same_value(number, accepted->at.x, told->at.x) &&
                                   coproto_same_value(number, accepted->at.y, told->at.y) &&
                                   coproto_same_value(number, accepted->at.z, told->at.z) &&
                                   coproto_same_value(number, accepted->angle, told->angle));
}

/* With no accepted place, a relay that refuses the first transform may name any. */
static bool may_follow(const mover *own, const move *made, const move_place *told) {
    move_walk walk = walk_before(own->moves.items, made);
    bool may = made->position == SIZE_MAX;
    for (const move *before; !may && next_before(&walk, &before);) {
        may = before == NULL || is_same_place(&before->to, told);
    }
    return may;
}

/* What a correction can be the answer to. */
typedef struct {
    move *fitting; /* the last move that may have been refused, with that place before it */
    size_t fitting_count;
    const move *bad_type, *other_place, *acceptable; /* the last of each that falls short in that way */
} candidates;

static void weigh(judge *self, client *sender, const mover *own, move *made, const move_place *told,
                  candidates *found) {
    const sent_line *line = line_of(sender, made);
    bool is_on_its_way = line == NULL || line->flushed >= backlog_arrival(self, sender);
    if (made->accepted == YES || (line != NULL && line->witnessed && !line->has_twin)) {
        bool is_unseen = line != NULL && !line->witnessed && may_follow(own, made, told);
        found->acceptable = is_unseen && is_on_its_way ? made : found->acceptable;
    } else if (!may_follow(own, made, told)) {
        found->other_place = is_on_its_way ? made : found->other_place;
    } else if (line != NULL && line->members.fate_rule == COPROTO_MOV_6) {
        found->bad_type = made;
    } else if (is_on_its_way || !made->is_corrected) {
        made->is_corrected = true;
        found->fitting = made;
        found->fitting_count++;
    }
}

static void report_correction(judge *self, client *recipient, const candidates *found) {
    const move *likeliest = found->bad_type != NULL      ? found->bad_type
                            : found->other_place != NULL ? found->other_place
                                                         : found->acceptable;
    const symptom_set symptoms = SYMPTOM_WRONG_RECIPIENT | SYMPTOM_BY_SENDERS_SCOPE;
    breach broken =
        found->bad_type != NULL ? BREACH(symptoms, "was corrected for an unknown movementType", COPROTO_MOV_6)
        : found->other_place != NULL
            ? BREACH(SYMPTOM_CHANGED, "was corrected to another place than its last accepted one",
                     COPROTO_MOV_5)
        : found->acceptable != NULL
            ? BREACH(symptoms, "was corrected for a transform that the relay was to accept",
                     found->acceptable->ruling.refused.rule, COPROTO_MOV_5)
            : BREACH(symptoms, "got a correction that answers no transform of its own", COPROTO_MOV_5);
    breach_suspect_first(
        &broken,
        rule_if(self->spoofed_until[coproto_type_find("positionCorrection")] > self->now, COPROTO_SES_7));
    report(self, broken,
           &(occasion){.at = recipient,
                       .about = recipient,
                       .cause = likeliest != NULL ? line_of(recipient, likeliest) : NULL,
                       .expected = found->bad_type == NULL && found->other_place != NULL
                                       ? "its last accepted place"
                                       : NULL});
}

/* A correction counts for every move that it fits, and shows one refused only if it fits no other. */
static bool received(judge_part *part, client *recipient, const coproto_packet *packet) {
    judge *self = part->whole;
    if (!coproto_describe(packet->type)->is_of_extension ||
        packet->type != coproto_type_find("positionCorrection")) {
        return false;
    }
    mover *own = part_state_of(part, recipient);
    move_place told = place_of(&packet->members);
    candidates found = {0};
    review(self, recipient, own);
    coproto_time oldest = backlog_arrival(self, recipient) - 2 * self->settings.deadline;
    for (size_t i = 0; i < own->moves.count; i++) {
        move *made = &own->moves.items[i];
        if (made->handled.latest >= oldest) {
            weigh(self, recipient, own, made, &told, &found);
        }
    }
    if (found.fitting_count == 1 && found.bad_type == NULL) {
        found.fitting->shown_refused = YES;
        found.fitting->handled.latest = earlier(found.fitting->handled.latest, self->now);
        review(self, recipient, own);
        found.acceptable = found.fitting;
        found.other_place = NULL;
        found.fitting_count = found.fitting->accepted != YES;
    }
    if (found.fitting_count == 0) {
        report_correction(self, recipient, &found);
    } else if (found.fitting->ruling.refused.is_due == YES) {
        note_exercised(self, COPROTO_MOV_5);
    }
    return true;
}

/* Whether the relay surely came to rule on the line, and the client stayed to hear of it. */
static bool is_answerable(judge *self, const client *sender, const sent_line *line) {
    return line != NULL && line->members.fate == COPROTO_MUST_ACCEPT && !line->throttled &&
           !line->is_unsure && session_sent_while_active(self, sender, line) &&
           was_not_seen_to_leave(sender, line->sent + self->settings.deadline);
}

static breach missing_correction(judge *self, const client *sender, const move *made) {
    const sent_line *line = line_of(sender, made);
    bool is_owed = made->ruling.refused.is_due == YES && !made->is_corrected &&
                   is_answerable(self, sender, line) && !line->witnessed;
    return BREACH(SYMPTOM_NO_NOTICE | SYMPTOM_BY_DELAY | SYMPTOM_BY_SENDERS_SCOPE,
                  "was not corrected for a transform that the relay was to refuse",
                  rule_if(is_owed, COPROTO_MOV_5), rule_if(is_owed, made->ruling.refused.rule));
}

static occasion correction_for(client *sender, const move *made) {
    return (occasion){
        .at = sender, .about = sender, .cause = line_of(sender, made), .expected = "positionCorrection"};
}

static coproto_time next_due(judge_part *part) {
    coproto_time due = 0;
    FOR_EACH_CLIENT(part->whole, each) {
        const mover *own = part_state_of(part, each);
        for (size_t i = own->unjudged; i < own->moves.count; i++) {
            const move *made = &own->moves.items[i];
            occasion seen = correction_for(each, made);
            if (is_worth_awaiting(part->whole, missing_correction(part->whole, each, made), &seen)) {
                due = later(due, made->handled.earliest + part->whole->settings.deadline);
            }
        }
    }
    return due;
}

static void settled(judge_part *part) {
    FOR_EACH_CLIENT(part->whole, each) {
        review(part->whole, each, part_state_of(part, each));
    }
}

/* A move that could go either way, and has had no correction, was accepted. */
static void close_move(judge *self, client *sender, mover *own, move *made, bool is_due) {
    review_move(self, sender, own, made);
    const sent_line *line = line_of(sender, made);
    occasion seen = correction_for(sender, made);
    report_if_due(self, missing_correction(self, sender, made), &seen, is_due);
    if (made->ruling.refused.is_due == YES && made->is_corrected) {
        note_exercised(self, COPROTO_MOV_5);
        note_exercised(self, made->ruling.refused.rule);
    }
    if (is_due && !made->is_corrected && is_answerable(self, sender, line) &&
        sender->behind.latest < line->sent && sender->last_gap < line->sent &&
        line->sent >= self->settings.window->from) {
        made->shown_refused = NO;
        review_move(self, sender, own, made);
    }
}

/* Keeps the moves that are recent, that a later one may follow, or that a budget or a return turns on. */
static void forget_moves(judge *self, const client *sender, mover *own) {
    coproto_time horizon = backlog_arrival(self, sender) - 3 * self->settings.deadline;
    size_t last_sure = 0;
    size_t last_crossing = SIZE_MAX;
    for (size_t i = 0; i < own->unjudged && own->moves.items[i].handled.latest < horizon; i++) {
        const move *made = &own->moves.items[i];
        last_sure = made->accepted == YES || (made->accepted == MAYBE && !made->to.is_known) ? i : last_sure;
    }
    for (size_t i = 0; i < last_sure; i++) {
        const move *made = &own->moves.items[i];
        last_crossing = made->accepted != NO && made->cell_left != 0 ? i : last_crossing;
    }
    size_t kept = 0;
    for (size_t i = 0; i < own->moves.count; i++) {
        move made = own->moves.items[i];
        bool spends = made.accepted != NO && (made.type != MOVE_NORMAL || made.cell_left != 0);
        bool is_old = made.handled.latest < horizon - BUDGET_WINDOW;
        /* It stands for the older changes of cell, any of which a relay may hold to be the last. */
        made.cell_left =
            i == last_crossing && is_old && either(made.ruling.is_crossing, made.ruling.is_return) != YES
                ? -1
                : made.cell_left;
        if (i >= last_sure || i == last_crossing || (spends && !is_old)) {
            own->moves.items[kept++] = made;
        }
    }
    own->unjudged -= own->moves.count - kept;
    own->moves.count = kept;
}

static void collect(judge_part *part, bool end) {
    judge *self = part->whole;
    FOR_EACH_CLIENT(self, each) {
        mover *own = part_state_of(part, each);
        for (; own->unjudged < own->moves.count; own->unjudged++) {
            move *made = &own->moves.items[own->unjudged];
            bool is_due = made->handled.earliest <= self->overdue_before;
            if (!is_due && !end) {
                break;
            }
            close_move(self, each, own, made, is_due);
        }
        if (self->now >= self->next_sweep) {
            forget_moves(self, each, own);
        }
    }
}

static void free_client(void *state) {
    free(((mover *)state)->moves.items);
}

const judge_hooks movement_correction_judge = {.client_size = sizeof(mover),
                                               .hidden_rule = COPROTO_MOV_5,
                                               .shows_as = SYMPTOM_BY_SCOPE | SYMPTOM_BY_SENDERS_SCOPE,
                                               .sent = sent,
                                               .received = received,
                                               .copied = copied,
                                               .settled = settled,
                                               .next_due = next_due,
                                               .collect = collect,
                                               .free_client = free_client};
