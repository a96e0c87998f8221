/* Actions: each goes to the relevant peers, once and in order. */
#include "judge_state.h"

#include "judge/delivery.h"
#include "judge/interest.h"
#include "judge/lines.h"
#include "judge/rate.h"
#include "judge/session.h"
#include "judge/witness.h"

#include <math.h>
#include <stdlib.h>

static double number_in(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, name))
                                  : NAN;
}

void actions_note_sent(judge_part *part, client *sender, const sent_line *line,
                       const coproto_packet *packet) {
    player *own = part_state_of(part, sender);
    const cJSON *each = NULL;
    cJSON_ArrayForEach(each, cJSON_GetObjectItemCaseSensitive(packet->json, "actionEvents")) {
        action made = {.sequence = number_in(each, "sequence"),
                       .type = number_in(each, "type"),
                       .position = stream_end(&sender->streams[line->type]) - 1};
        made.is_new = made.sequence > own->highest_sequence;
        own->highest_sequence = fmax(own->highest_sequence, made.sequence);
        LIST_ADD(own->actions, made);
    }
}

static bool has_got(const action *each, const client *recipient) {
    for (size_t i = 0; i < each->got_by.count; i++) {
        if (each->got_by.items[i] == recipient->connection) {
            return true;
        }
    }
    return false;
}

/* When the relay can have picked the line's recipients. */
static time_span picking_of(const sent_line *line) {
    return (time_span){line->sent, line->flushed + HOLD};
}

static breach breach_of_copy(judge *self, const client *sender, const client *recipient,
                             const sent_line *line) {
    time_span during = {line->sent, earlier(picking_of(line).latest, self->now)};
    session_infer(self);
    if (sender == recipient) {
        return BREACH(SYMPTOM_WRONG_RECIPIENT, "got its own action back", COPROTO_PST_3);
    }
    if (recipient->activation.active.earliest > during.latest && recipient->activation.tries > 0) {
        return BREACH(SYMPTOM_OUT_OF_ORDER | SYMPTOM_BY_DELAY, "got an action of @ from before it was active",
                      COPROTO_PST_3);
    }
    /* A relay that holds an action back may go by a later scope of its sender's. */
    scope_walk walk = walk_scopes(sender, during, line->sent);
    bool may_be_relevant = false;
    for (scope own; !may_be_relevant && next_scope(self, &walk, &own);) {
        may_be_relevant = interest_of_scope(self, &own, recipient, during).relevant != NO;
    }
    if (!may_be_relevant) {
        return BREACH(SYMPTOM_WRONG_RECIPIENT | SYMPTOM_BY_SCOPE | SYMPTOM_BY_SENDERS_SCOPE,
                      "got an action of @, which is not relevant to it", COPROTO_PST_3, COPROTO_INT_3);
    }
    return BREACH(SYMPTOM_NOT_REJECTED, "got a packet of @ that the relay was to reject",
                  rule_if(line->members.fate >= COPROTO_SHOULD_REJECT, line->members.fate_rule));
}

static int weight_of(breach broken) {
    return is_breach(broken) + breaks_must(broken);
}

explanation actions_explain(judge_part *part, const client *sender, const client *recipient,
                            const cJSON *received) {
    const player *own = part_state_of(part, sender);
    size_t next = acquaintance_of(part, recipient, sender)->next_action;
    explanation best = {
        BREACH(SYMPTOM_INVENTED, "got an action of @ that it had not reported lately", COPROTO_PST_3),
        .number = SIZE_MAX};
    for (size_t i = 0; i < own->actions.count && is_breach(best.broken); i++) {
        const action *each = &own->actions.items[i];
        explanation found = {.line = state_line(part, sender, each->position),
                             .number = own->forgotten_actions + i};
        if (found.line == NULL) {
            continue;
        }
        if (each->sequence == number_in(received, "sequence") && each->type == number_in(received, "type")) {
            found.broken = found.number >= next
                               ? breach_of_copy(part->whole, sender, recipient, found.line)
                               : BREACH(SYMPTOM_OUT_OF_ORDER,
                                        has_got(each, recipient) ? "got an action of @ again"
                                                                 : "got the actions of @ out of order",
                                        COPROTO_PST_3);
        } else if (coproto_record_has_flaw(&found.line->members) &&
                   found.line->members.fate == COPROTO_SHOULD_REJECT) {
            found.broken =
                BREACH(SYMPTOM_NOT_REJECTED, "got a packet of @ that the relay was to reject", COPROTO_PST_5);
            found.number = SIZE_MAX;
        } else {
            continue;
        }
        best = best.line == NULL || weight_of(found.broken) < weight_of(best.broken) ? found : best;
    }
    return best;
}

void actions_take(judge_part *part, client *sender, client *recipient, const coproto_packet *packet,
                  explanation found) {
    player *own = part_state_of(part, sender);
    acquaintance *pair = acquaintance_of(part, recipient, sender);
    if (found.number == SIZE_MAX || found.number < pair->next_action) {
        return;
    }
    pair->next_action = found.is_one_of_several ? pair->next_action : found.number + 1;
    size_t index = found.number - own->forgotten_actions;
    action *taken = &own->actions.items[index];
    LIST_ADD(taken->got_by, recipient->connection);
    note_exercised(part->whole, COPROTO_PST_3);
    if (found.line->witnessed || found.is_one_of_several) {
        return;
    }
    coproto_time latest_twin = found.line->sent;
    for (size_t i = index; i < own->actions.count; i++) {
        const action *each = &own->actions.items[i];
        latest_twin =
            each->sequence == taken->sequence ? state_line(part, sender, each->position)->sent : latest_twin;
    }
    witness_note(part->whole, &(delivery){sender, recipient, found.line, taken->position}, packet,
                 latest_twin);
    if (found.line->flushed >= part->whole->now) {
        rate_note_forwarded(part->whole, sender, recipient, found.line);
    }
}

static breach absence_of(judge *self, const client *sender, const client *recipient, const action *each,
                         const sent_line *line) {
    coproto_time due = line->sent + self->settings.deadline + HOLD;
    if (sender == recipient || !each->is_new || line->members.fate > COPROTO_SHOULD_ACCEPT ||
        line->throttled || line->is_unsure || has_got(each, recipient) ||
        !session_sent_while_active(self, sender, line) || recipient->activation.active.latest > line->sent ||
        !was_not_seen_to_leave(sender, due) || !was_not_seen_to_leave(recipient, due) ||
        sender->unknown_line_at != 0) {
        return NO_BREACH;
    }
    relevance found = interest_of_sender(self, sender, line, recipient, picking_of(line), YES);
    return BREACH(SYMPTOM_NO_COPY | SYMPTOM_BY_DELAY | SYMPTOM_BY_RATE | SYMPTOM_BY_SENDERS_SCOPE,
                  "did not get an action of @, which is relevant to it",
                  rule_if(found.relevant == YES && !line->witnessed, line->members.fate_rule),
                  rule_if(found.relevant == YES, COPROTO_PST_3));
}

static void forget_actions(judge_part *part, const client *sender, player *own) {
    size_t old = 0;
    while (old < own->actions.count && state_line(part, sender, own->actions.items[old].position) == NULL) {
        free(own->actions.items[old++].got_by.items);
    }
    LIST_DROP(own->actions, old);
    own->forgotten_actions += old;
    own->unjudged_action -= old < own->unjudged_action ? old : own->unjudged_action;
}

coproto_time actions_review(judge_part *part, client *sender, bool collects, bool end) {
    judge *self = part->whole;
    player *own = part_state_of(part, sender);
    coproto_time due = 0;
    forget_actions(part, sender, own);
    for (size_t i = own->unjudged_action; i < own->actions.count && due == 0; i++) {
        const action *each = &own->actions.items[i];
        const sent_line *line = state_line(part, sender, each->position);
        bool is_due = line->sent + HOLD <= self->overdue_before;
        if (collects && !is_due && !end) {
            break;
        }
        own->unjudged_action += collects;
        FOR_EACH_CLIENT_SINCE(self, line->sent, recipient) {
            breach broken = absence_of(self, sender, recipient, each, line);
            occasion seen = {.at = recipient, .about = sender, .cause = line};
            if (collects && is_breach(broken)) {
                excuse_silence(self, recipient);
                report_if_due(self, broken, &seen, is_due);
            } else if (is_worth_awaiting(self, broken, &seen)) {
                due = line->sent + self->settings.deadline + HOLD;
            }
        }
    }
    return due;
}
