/* player-state in the judge. A relay may split and merge `playerState`, so each member is judged by itself.
 */
#include "judge_state.h"

#include "judge/accounts.h"
#include "judge/clients.h"
#include "judge/outsiders.h"

#include <stdlib.h>

static const char *const LASTING_NAMES[LASTING_MEMBERS] = {"equippedItems", "appearance"};

static void begin(judge_part *part) {
    *(coproto_type *)part->state = coproto_type_find("playerState");
}

static void sent(judge_part *part, client *sender, sent_line *line, const coproto_packet *packet) {
    bool is_state = line->type == state_type(part);
    /* A cut has only the last line of each type from before its lead-in. */
    bool lacks_past = is_state && line->sent < part->whole->settings.window->from - WINDOW_LEAD_IN;
    if (line->is_unknown || lacks_past) {
        lasting_note_unknown(part, sender, line);
    }
    if (is_state && !line->is_unknown) {
        lasting_note_sent(part, sender, line, packet);
        actions_note_sent(part, sender, line, packet);
    }
}

/* A lasting member, or with `action` one action. */
typedef struct {
    client *recipient;
    const coproto_packet *packet;
    lasting_member which;
    const cJSON *action;
} arrival;

static explanation explain(judge_part *part, const client *sender, const arrival *came) {
    return came->action != NULL ? actions_explain(part, sender, came->recipient, came->action)
                                : lasting_explain(part, came->which, sender, came->recipient, came->packet);
}

/* Among the clients that may have the packet's id, or among the others: the one that explains it best. */
static client *find_sender(judge_part *part, const arrival *came, bool with_its_id, explanation *best) {
    uint32_t id = id_in(came->packet, COPROTO_PLAYER_ID);
    const client *named = client_with_id(part->whole, id);
    client *sender = NULL;
    FOR_EACH_CLIENT(part->whole, each) {
        if (account_may_have_id(each, id, named) == with_its_id) {
            explanation found = explain(part, each, came);
            if (sender == NULL || !is_breach(found.broken) || breaks_must(best->broken)) {
                sender = each;
                *best = found;
            }
        }
    }
    return sender;
}

static void take(judge_part *part, client *sender, const arrival *came, explanation found) {
    if (came->action != NULL) {
        actions_take(part, sender, came->recipient, came->packet, found);
    } else {
        lasting_take(part, came->which, sender, came->recipient, came->packet, found);
    }
}

/* Returns whether another client that may have the id explains it too. It then counts for that one as well.
 */
static bool take_for_others(judge_part *part, const client *sender, const arrival *came) {
    uint32_t id = id_in(came->packet, COPROTO_PLAYER_ID);
    const client *named = client_with_id(part->whole, id);
    bool has_rival = false;
    FOR_EACH_CLIENT(part->whole, each) {
        if (each != sender && account_may_have_id(each, id, named)) {
            explanation found = explain(part, each, came);
            found.is_one_of_several = true;
            if (!is_breach(found.broken)) {
                take(part, each, came, found);
                has_rival = true;
            }
        }
    }
    return has_rival;
}

static void judge_arrival(judge_part *part, const arrival *came) {
    judge *self = part->whole;
    uint32_t id = id_in(came->packet, COPROTO_PLAYER_ID);
    coproto_rule rule = came->action != NULL       ? COPROTO_PST_3
                        : came->which == EQUIPMENT ? COPROTO_PST_1
                                                   : COPROTO_PST_4;
    explanation found = {BREACH(SYMPTOM_INVENTED, "got state in the name of @, which sent none", rule,
                                rule_if(rule == COPROTO_PST_1, COPROTO_PST_2), COPROTO_TRN_2),
                         .number = SIZE_MAX};
    client *sender = find_sender(part, came, true, &found);
    explanation elsewhere = found;
    client *other =
        found.line == NULL && is_breach(found.broken) ? find_sender(part, came, false, &elsewhere) : NULL;
    if (other != NULL && !is_breach(elsewhere.broken) && elsewhere.line != NULL &&
        !self->verdict.saw_outsiders && rule != COPROTO_PST_4) {
        found = (explanation){BREACH(SYMPTOM_WRONG_ID | symptom_if(sender == NULL, SYMPTOM_BY_NEW_ID),
                                     "got a packet of @ with another playerId", COPROTO_TRN_2, rule,
                                     rule_if(rule == COPROTO_PST_1, COPROTO_PST_2)),
                              .line = elsewhere.line, .number = SIZE_MAX};
        sender = other;
    }
    found.broken.symptoms |=
        symptom_if(is_breach(found.broken) && outsider_may_have_id(self, id), SYMPTOM_BY_OUTSIDER);
    report(self, found.broken,
           &(occasion){.at = came->recipient,
                       .about = sender,
                       .cause = found.line,
                       .player_id = id,
                       .type = coproto_describe(came->packet->type)});
    if (sender != NULL) {
        found.is_one_of_several = !is_breach(found.broken) && take_for_others(part, sender, came);
        take(part, sender, came, found);
    }
}

static bool has_member(const coproto_packet *packet, const char *name) {
    return coproto_record_has(&packet->members, coproto_member_of(packet->type, name));
}

/* The validator reports a member that is flawed. */
static bool received(judge_part *part, client *recipient, const coproto_packet *packet) {
    if (packet->type != state_type(part)) {
        return false;
    }
    report(part->whole,
           BREACH(SYMPTOM_WRONG_SESSION, "got a gameplay packet while it was pending",
                  rule_if(recipient->activation.tries == 0, COPROTO_SES_10)),
           &(occasion){.at = recipient});
    for (lasting_member which = 0; which < LASTING_MEMBERS; which++) {
        if (has_member(packet, LASTING_NAMES[which])) {
            judge_arrival(part, &(arrival){recipient, packet, which, NULL});
        }
    }
    const cJSON *actions = has_member(packet, "actionEvents")
                               ? cJSON_GetObjectItemCaseSensitive(packet->json, "actionEvents")
                               : NULL;
    const cJSON *each = NULL;
    cJSON_ArrayForEach(each, actions) {
        judge_arrival(part, &(arrival){recipient, packet, .action = each});
    }
    return true;
}

static coproto_time review(judge_part *part, bool collects, bool end) {
    coproto_time due = 0;
    FOR_EACH_CLIENT(part->whole, each) {
        if (stream_end(&each->streams[state_type(part)]) > 0 || each->unknown_line_at != 0) {
            due = later(due, lasting_review(part, each, collects, end));
            due = later(due, actions_review(part, each, collects, end));
        }
    }
    return due;
}

static coproto_time next_due(judge_part *part) {
    return review(part, false, false);
}

static void collect(judge_part *part, bool end) {
    review(part, true, end);
}

static void free_client(void *state) {
    player *own = state;
    for (lasting_member which = 0; which < LASTING_MEMBERS; which++) {
        for (size_t i = 0; i < own->versions[which].count; i++) {
            free(own->versions[which].items[i].parts.items);
        }
        for (size_t i = 0; i < own->others.count; i++) {
            free(own->others.items[i].lasting[which].value.items);
        }
        free(own->versions[which].items);
    }
    for (size_t i = 0; i < own->actions.count; i++) {
        free(own->actions.items[i].got_by.items);
    }
    free(own->actions.items);
    free(own->others.items);
}

const judge_hooks player_state_judge = {.state_size = sizeof(coproto_type),
                                        .client_size = sizeof(player),
                                        .begin = begin,
                                        .sent = sent,
                                        .received = received,
                                        .next_due = next_due,
                                        .collect = collect,
                                        .free_client = free_client};
