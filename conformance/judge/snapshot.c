#include "judge/snapshot.h"

#include "judge/content.h"
#include "judge/interest.h"

#include <stdlib.h>

enum { MOST_ENTRIES = 64 };

static certainty entry_relevance(judge *self, const delivery *route, const coproto_record *entry,
                                 time_span during) {
    scope subject = interest_scope_of(NULL, entry);
    relevance found = interest_of_scope(self, &subject, route->recipient, during);
    bool may_be_unscoped = found.reason == COPROTO_INT_4 || found.other_reason == COPROTO_INT_4;
    return may_be_unscoped && coproto_describe(route->sent->type)->may_skip_unscoped ? MAYBE : found.relevant;
}

static certainty host_relevance(judge *self, const delivery *route, time_span during) {
    return interest_of_sender(self, route->sender, route->sent, route->recipient, during, YES).relevant;
}

static breach unwanted_entry(judge *self, const delivery *route, const coproto_record *entry,
                             time_span during, bool as_catch_up) {
    if (entry->fate >= COPROTO_SHOULD_REJECT) {
        return BREACH(SYMPTOM_NOT_REJECTED, "got an NPC entry of @ that the relay was to leave out",
                      entry->fate_rule);
    }
    if (entry_relevance(self, route, entry, during) != NO) {
        return NO_BREACH;
    }
    /* A relay that goes by the host's place may have used any since the snapshot, or none once it left. */
    time_span since_sent = {route->sent->sent, during.latest};
    bool host_is_far = host_relevance(self, route, since_sent) == NO &&
                       !(as_catch_up && route->sender->leave.earliest <= during.latest);
    const symptom_set too_far = SYMPTOM_WRONG_RECIPIENT | SYMPTOM_BY_SCOPE;
    return host_is_far
               ? BREACH(too_far | SYMPTOM_BY_SENDERS_SCOPE,
                        "got an NPC entry of @, though neither it nor its sender is relevant", COPROTO_NPC_2)
               : BREACH(too_far, "got an NPC entry of @ that is not relevant to it", COPROTO_NPC_5);
}

/* Whether a relay may have merged the entry with another for the same NPC. */
static bool shares_its_npc(const sent_line *sent, size_t index) {
    for (size_t i = 0; i < sent->npc_count; i++) {
        if (i != index &&
            sent->npcs[i].value[COPROTO_SOURCE_FORM_ID] == sent->npcs[index].value[COPROTO_SOURCE_FORM_ID]) {
            return true;
        }
    }
    return false;
}

static breach missing_entry(judge *self, const delivery *route, size_t index, time_span during) {
    const sent_line *sent = route->sent;
    const coproto_record *entry = &sent->npcs[index];
    if (entry->fate > COPROTO_SHOULD_ACCEPT || sent->npc_count > MOST_ENTRIES ||
        entry_relevance(self, route, entry, during) != YES || shares_its_npc(sent, index)) {
        return NO_BREACH;
    }
    return BREACH(SYMPTOM_CHANGED, "did not get an NPC entry of @ that is relevant to it",
                  rule_if(entry->fate == COPROTO_SHOULD_ACCEPT, entry->fate_rule),
                  rule_if(sent->members.fate_rule == COPROTO_NPC_4, COPROTO_NPC_4),
                  host_relevance(self, route, during) != YES ? COPROTO_NPC_5 : COPROTO_NPC_2);
}

/* Keeps the weightier breach, and says whether nothing can outweigh it. */
static bool keep_worse(breach *worst, breach next, const coproto_record *entry) {
    next.entry = entry;
    if (!is_breach(*worst) || breaks_must(next)) {
        *worst = next;
    }
    return breaks_must(next);
}

breach snapshot_breach(judge *self, const delivery *route, const coproto_packet *received, time_span during,
                       bool as_catch_up) {
    const sent_line *sent = route->sent;
    breach worst = NO_BREACH;
    if (snapshot_is_empty(received)) {
        return worst;
    }
    note_exercised(self, COPROTO_NPC_2);
    bool *arrived = memory_new(sent->npc_count * sizeof *arrived);
    content_match_entries(sent, received, arrived);
    for (size_t i = 0; i < sent->npc_count; i++) {
        if (arrived[i] ? keep_worse(&worst, unwanted_entry(self, route, &sent->npcs[i], during, as_catch_up),
                                    &route->sent->npcs[i])
                       : !as_catch_up && keep_worse(&worst, missing_entry(self, route, i, during),
                                                    &route->sent->npcs[i])) {
            break;
        }
    }
    free(arrived);
    return worst;
}

breach snapshot_absence(judge *self, const delivery *route, time_span during) {
    breach worst = NO_BREACH;
    for (size_t i = 0; i < route->sent->npc_count; i++) {
        if (keep_worse(&worst, missing_entry(self, route, i, during), &route->sent->npcs[i])) {
            breach lost =
                BREACH(SYMPTOM_NO_COPY, "did not get a snapshot of @ with an entry that is relevant to it",
                       rule_if(!route->sent->witnessed, COPROTO_NPC_1), COPROTO_NPC_2, COPROTO_NPC_1);
            lost.entry = worst.entry;
            return lost;
        }
    }
    worst.symptoms = symptom_if(is_breach(worst), SYMPTOM_NO_COPY);
    return worst;
}
