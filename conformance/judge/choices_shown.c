#include "judge/choices_shown.h"

#include "judge/catch_up.h"
#include "judge/content.h"
#include "judge/snapshot.h"

/* A plain copy that is merely late fits catch-up too, unless the line had gone out before it was invited. */
static bool proves_catch_up(const judge *self, const account *found, const coproto_packet *packet) {
    const sent_line *sent = found->route.sent;
    coproto_time invited = catch_up_invited_at(self, found->route.recipient, packet->type, 0);
    coproto_time gone_out = sent->witnessed ? sent->witnessed_at : sent->sent + self->settings.deadline;
    return invited != NEVER && gone_out < invited;
}

void choices_note_copy(judge *self, const account *found, const coproto_packet *packet) {
    if (!account_is_legal(found)) {
        return;
    }
    if (snapshot_is_empty(packet)) {
        note_choice(self, CHOICE_EMPTY_SNAPSHOTS);
    } else if (found->is_catch_up && proves_catch_up(self, found, packet)) {
        note_choice(self, CHOICE_CATCHES_UP);
    }
}

static void note_members(judge *self, const sent_line *sent, const coproto_packet *packet) {
    COPROTO_FOR_EACH_FIELD(field, coproto_describe(sent->type)) {
        if (field->keeping != COPROTO_SET_BY_RELAY &&
            coproto_record_is(&packet->members, field->member, COPROTO_IS_GIVEN) &&
            !coproto_record_is(&sent->members, field->member, COPROTO_IS_GIVEN)) {
            note_choice(self, CHOICE_FILLS_DEFAULTS);
        }
    }
    if (sent->unknown_member != 0) {
        note_choice(self, content_has_member(packet, sent->unknown_member) ? CHOICE_FORWARDS_UNKNOWN
                                                                           : CHOICE_DROPS_UNKNOWN);
    }
}

static bool has_bad_entry(const sent_line *sent) {
    bool found = false;
    for (size_t i = 0; i < sent->npc_count; i++) {
        found |= sent->npcs[i].fate >= COPROTO_SHOULD_REJECT;
    }
    return found;
}

void choices_note_first_copy(judge *self, const account *found, const coproto_packet *packet) {
    const sent_line *sent = found->route.sent;
    const client *sender = found->route.sender;
    if (sent->has_twin || !account_is_legal(found) || coproto_record_has_flaw(&packet->members)) {
        return;
    }
    if (sender->last_fault_at != 0 && sender->last_fault_at < sent->sent) {
        note_choice(self,
                    sender->last_fault == COPROTO_FRM_4 ? CHOICE_SKIPS_OVERSIZED : CHOICE_KEEPS_AFTER_REJECT);
    }
    coproto_rule open_row = sent->members.fate_rule;
    if (sent->members.fate == COPROTO_MUST_ACCEPT) {
        note_members(self, sent, packet);
    } else if (open_row == COPROTO_O_2) {
        note_choice(self, CHOICE_ACCEPTS_LONGEST_LINE);
    } else if (open_row == COPROTO_O_13 && has_bad_entry(sent)) {
        note_choice(self, CHOICE_DROPS_BAD_ENTRY);
    } else if (open_row == COPROTO_O_14) {
        note_choice(self, CHOICE_MENDS_OPTIONAL);
    } else if (open_row == COPROTO_O_16) {
        note_choice(self, CHOICE_ACCEPTS_ODD_JSON);
    }
}
