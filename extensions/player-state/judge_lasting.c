/* Equipment and appearance: every client is to have each other one's latest. */
#include "judge_state.h"

#include "judge/backlog.h"
#include "judge/delivery.h"
#include "judge/lines.h"
#include "judge/measures.h"
#include "judge/session.h"
#include "judge/witness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    coproto_rule on_change, on_activation;
    const char *expected;
} MEMBERS[LASTING_MEMBERS] = {
    {"equippedItems", COPROTO_PST_1, COPROTO_PST_2, "playerState with its latest equippedItems"},
    {"appearance", COPROTO_PST_4, COPROTO_PST_4, "playerState with its latest appearance"}};

static uint64_t joined(uint64_t path, const char *bytes, size_t length) {
    return (path ^ path >> 29) * UINT64_C(0x9E3779B97F4A7C15) + hash_of(bytes, length);
}

/* A zero, false or empty one is left out, since a relay may fill those in (O-6). */
static void add_leaves(value_parts *parts, const cJSON *value, uint64_t path) {
    size_t index = 0;
    for (const cJSON *child = value->child; child != NULL; child = child->next, index++) {
        add_leaves(parts, child,
                   child->string != NULL ? joined(path, child->string, strlen(child->string))
                                         : joined(path + index, "", 0));
    }
    char written[32] = "true";
    if (cJSON_IsNumber(value) && fabs(value->valuedouble) < FLT_MAX && (float)value->valuedouble != 0) {
        snprintf(written, sizeof written, "%a", (double)(float)value->valuedouble);
    } else if (cJSON_IsString(value) && *value->valuestring != '\0') {
        LIST_ADD(*parts, joined(path + 1, value->valuestring, strlen(value->valuestring)));
        return;
    } else if (!cJSON_IsTrue(value)) {
        return;
    }
    LIST_ADD(*parts, joined(path, written, strlen(written)));
}

static int by_value(const void *left, const void *right) {
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

static void read_parts(lasting_member which, const coproto_packet *packet, value_parts *parts) {
    parts->count = 0;
    if (which == EQUIPMENT) {
        LIST_ADD(*parts, (uint64_t)coproto_value_of(packet, MEMBERS[which].name));
    } else {
        add_leaves(parts, cJSON_GetObjectItemCaseSensitive(packet->json, MEMBERS[which].name), 0);
    }
    if (parts->count > 1) {
        qsort(parts->items, parts->count, sizeof *parts->items, by_value);
    }
}

static bool is_copy_of(const version *original, const value_parts *copy) {
    size_t found = 0;
    for (size_t i = 0; i < original->parts.count && found < copy->count; i++) {
        found += original->parts.items[i] == copy->items[found];
    }
    return found == copy->count;
}

void lasting_note_sent(judge_part *part, client *sender, const sent_line *line,
                       const coproto_packet *packet) {
    player *own = part_state_of(part, sender);
    bool is_sure = line->members.fate <= COPROTO_SHOULD_ACCEPT && !line->throttled && !line->is_unsure &&
                   session_sent_while_active(part->whole, sender, line) &&
                   line->sent >= part->whole->settings.window->from;
    for (lasting_member which = 0; which < LASTING_MEMBERS; which++) {
        coproto_member member = coproto_member_of(line->type, MEMBERS[which].name);
        const cJSON *value = cJSON_GetObjectItemCaseSensitive(packet->json, MEMBERS[which].name);
        if (coproto_record_has(&line->members, member) ||
            (line->members.fate == COPROTO_SHOULD_REJECT &&
             coproto_record_is(&line->members, member, COPROTO_IS_FLAWED))) {
            version made = {.position = stream_end(&sender->streams[line->type]) - 1,
                            .handled = handling_of(line),
                            .place = line->place,
                            .is_empty = value->child == NULL,
                            .is_taken = line->members.fate >= COPROTO_SHOULD_REJECT ? NO
                                        : is_sure                                   ? YES
                                                                                    : MAYBE};
            read_parts(which, packet, &made.parts);
            LIST_ADD(own->versions[which], made);
        }
    }
}

void lasting_note_unknown(judge_part *part, client *sender, const sent_line *line) {
    player *own = part_state_of(part, sender);
    for (lasting_member which = 0; which < LASTING_MEMBERS; which++) {
        LIST_ADD(own->versions[which],
                 (version){.position = SIZE_MAX, .handled = handling_of(line), .is_taken = MAYBE});
    }
}

/* The kindest comes first. */
typedef enum { IN_ORDER, UNKNOWN, REJECTED, MENDED, OUTDATED, UNEXPLAINED } likeness;

static likeness likeness_of(const version *each, const sent_line *line, bool is_later,
                            const value_parts *copy) {
    if (each->position == SIZE_MAX) {
        return is_later ? UNKNOWN : UNEXPLAINED;
    }
    if (is_copy_of(each, copy)) {
        return each->is_taken == NO ? REJECTED : is_later ? IN_ORDER : OUTDATED;
    }
    /* There is no telling what a relay makes of a value that it should have rejected. */
    return each->is_taken == NO && is_later && (line == NULL || coproto_record_has_flaw(&line->members))
               ? MENDED
               : UNEXPLAINED;
}

explanation lasting_explain(judge_part *part, lasting_member which, const client *sender,
                            const client *recipient, const coproto_packet *packet) {
    const player *own = part_state_of(part, sender);
    size_t had = acquaintance_of(part, recipient, sender)->lasting[which].number;
    value_parts copy = {0};
    read_parts(which, packet, &copy);
    /* A relay may fill in an absent member, for a client that has sent none (O-6). */
    bool is_default = had == 0 && own->forgotten_versions[which] == 0 &&
                      cJSON_GetObjectItemCaseSensitive(packet->json, MEMBERS[which].name)->child == NULL;
    likeness best = is_default ? IN_ORDER : UNEXPLAINED;
    explanation found = {.number = SIZE_MAX};
    for (size_t i = 0; i < own->versions[which].count && (best != IN_ORDER || found.number == SIZE_MAX);
         i++) {
        const version *each = &own->versions[which].items[i];
        size_t number = own->forgotten_versions[which] + i;
        sent_line *line = state_line(part, sender, each->position);
        likeness like = likeness_of(each, line, number >= had, &copy);
        if (like < best || (like == IN_ORDER && number == 0)) {
            best = like;
            found = (explanation){.line = line, .number = number};
        }
    }
    free(copy.items);
    coproto_rule rule = MEMBERS[which].on_change;
    bool was_gone =
        sender->leave.latest < recipient->activation.first_try && recipient->activation.first_try != NEVER;
    coproto_rule rejecting = found.line != NULL ? found.line->members.fate_rule : COPROTO_PST_5;
    found.broken =
        best == UNEXPLAINED ? BREACH(SYMPTOM_CHANGED, "got a value of @ that is none that it had sent", rule,
                                     MEMBERS[which].on_activation)
        : best == OUTDATED  ? BREACH(SYMPTOM_OUT_OF_ORDER, "got a value of @ after a later one", rule)
        : best >= REJECTED
            ? BREACH(SYMPTOM_NOT_REJECTED, "got a packet of @ that the relay was to reject", rejecting)
            : BREACH(SYMPTOM_OUT_OF_ORDER | SYMPTOM_BY_DELAY,
                     "got a value of @, which had left before it came",
                     rule_if(was_gone, MEMBERS[which].on_activation));
    return found;
}

void lasting_take(judge_part *part, lasting_member which, client *sender, client *recipient,
                  const coproto_packet *packet, explanation found) {
    const player *own = part_state_of(part, sender);
    acquaintance *pair = acquaintance_of(part, recipient, sender);
    pair->lasting[which].has_any = true;
    read_parts(which, packet, &pair->lasting[which].value);
    if (found.number == SIZE_MAX || is_breach(found.broken) || found.is_one_of_several) {
        return;
    }
    pair->lasting[which].number = found.number;
    size_t index = found.number - own->forgotten_versions[which];
    const version *versions = own->versions[which].items;
    if (versions[index].position == SIZE_MAX) {
        part->whole->verdict.unjudged.packets[NOT_JUDGED_GAP]++;
        return;
    }
    bool is_catch_up = recipient->activation.first_try > versions[index].handled.latest;
    note_exercised(part->whole, is_catch_up ? MEMBERS[which].on_activation : MEMBERS[which].on_change);
    coproto_time latest_twin = versions[index].handled.earliest;
    for (size_t i = index; i < own->versions[which].count; i++) {
        bool is_twin =
            versions[i].position == SIZE_MAX || is_copy_of(&versions[i], &pair->lasting[which].value);
        latest_twin = is_twin ? versions[i].handled.earliest : latest_twin;
    }
    if (which == EQUIPMENT && !versions[index].is_empty && found.line != NULL && !found.line->witnessed) {
        witness_note(part->whole, &(delivery){sender, recipient, found.line, versions[index].position},
                     packet, latest_twin);
    }
}

/* One past the latest version that the relay had to pass on, of those sent by then; 0 for none. */
static size_t latest_owed(const player *own, lasting_member which, coproto_time sent_by) {
    coproto_time next_sent = NEVER;
    for (size_t i = own->versions[which].count; i-- > 0;) {
        const version *each = &own->versions[which].items[i];
        if (each->is_taken == YES && each->handled.earliest <= sent_by &&
            next_sent > each->handled.latest + HOLD) {
            return i + 1;
        }
        next_sent = each->handled.earliest;
    }
    return 0;
}

/* To a client that has had none, an empty value is no change. */
static bool is_up_to_date(const player *own, lasting_member which, size_t index, const acquaintance *pair) {
    for (size_t i = index; i < own->versions[which].count; i++) {
        const version *each = &own->versions[which].items[i];
        if (pair->lasting[which].has_any
                ? is_copy_of(each, &pair->lasting[which].value) ||
                      pair->lasting[which].number >= own->forgotten_versions[which] + i
                : each->is_empty) {
            return true;
        }
        /* A newcomer is sent the latest, whatever that is. */
        if (each->position == SIZE_MAX || (each->is_taken == NO && pair->lasting[which].has_any)) {
            return true;
        }
    }
    return false;
}

static coproto_time review_pair(judge_part *part, lasting_member which, client *sender, client *recipient,
                                size_t index, bool collects, bool end) {
    judge *self = part->whole;
    const player *own = part_state_of(part, sender);
    const version *owed = &own->versions[which].items[index];
    acquaintance *pair = acquaintance_of(part, recipient, sender);
    size_t number = own->forgotten_versions[which] + index;
    coproto_time since = later(owed->handled.earliest + HOLD, recipient->activation.active.latest);
    if (pair->lasting[which].owed_from > number || since == NEVER) {
        return 0;
    }
    coproto_time due = since + self->settings.deadline;
    if (is_up_to_date(own, which, index, pair)) {
        pair->lasting[which].owed_from = number + 1;
        return 0;
    }
    if (!was_not_seen_to_leave(sender, due) || !was_not_seen_to_leave(recipient, due)) {
        return 0;
    }
    const sent_line *line = state_line(part, sender, owed->position);
    bool is_newcomer = recipient->activation.active.latest > owed->handled.earliest;
    coproto_rule lesser =
        rule_if(line != NULL && line->members.fate == COPROTO_SHOULD_ACCEPT && !line->witnessed,
                line != NULL ? line->members.fate_rule : COPROTO_RULE_NONE);
    breach broken =
        BREACH(SYMPTOM_NO_COPY | SYMPTOM_BY_DELAY | SYMPTOM_BY_RATE, "did not get the latest state of @",
               lesser, rule_if(is_newcomer, MEMBERS[which].on_activation), MEMBERS[which].on_change);
    occasion seen = {.at = recipient,
                     .about = sender,
                     .expected = MEMBERS[which].expected,
                     .place = owed->place,
                     .when = {later(owed->handled.earliest, recipient->activation.first_try), due}};
    if (collects && (end || since <= self->overdue_before)) {
        excuse_silence(self, recipient);
        report_if_due(self, broken, &seen, since <= self->overdue_before);
        pair->lasting[which].owed_from = number + 1;
    }
    return is_worth_awaiting(self, broken, &seen) ? due : 0;
}

/* Takes over what is known of the versions' lines. Of those whose lines are forgotten, the last sure one
 * stays. */
static void follow_lines(judge_part *part, const client *sender, player *own, lasting_member which) {
    size_t needed = 0;
    for (size_t i = 0; i < own->versions[which].count; i++) {
        version *each = &own->versions[which].items[i];
        const sent_line *line = state_line(part, sender, each->position);
        if (line != NULL) {
            each->handled = handling_of(line);
        } else if (each->is_taken == YES) {
            needed = i;
        }
    }
    for (size_t i = 0; i < needed; i++) {
        free(own->versions[which].items[i].parts.items);
    }
    LIST_DROP(own->versions[which], needed);
    own->forgotten_versions[which] += needed;
}

coproto_time lasting_review(judge_part *part, client *sender, bool collects, bool end) {
    judge *self = part->whole;
    player *own = part_state_of(part, sender);
    coproto_time due = 0;
    session_infer(self);
    for (lasting_member which = 0; which < LASTING_MEMBERS; which++) {
        follow_lines(part, sender, own, which);
        size_t count = latest_owed(own, which, collects && !end ? self->overdue_before - HOLD : NEVER);
        if (count == 0 || sender->closed < self->overdue_before - self->settings.deadline) {
            continue;
        }
        FOR_EACH_CLIENT_SINCE(self, self->overdue_before, recipient) {
            if (recipient != sender) {
                due = later(due, review_pair(part, which, sender, recipient, count - 1, collects, end));
            }
        }
    }
    return due;
}
