#include "judge/witness.h"

#include "judge/clients.h"
#include "judge/deferred.h"
#include "judge/lines.h"
#include "judge/session.h"

/* It was not closed after all, whatever the others were told on that assumption. */
static void note_still_present(judge *self, client *sender, const sent_line *sent) {
    if (sender->closed != NEVER || sender->ended_by_relay || sender->leave.earliest > sent->sent) {
        return;
    }
    bool was_replaced = false;
    FOR_EACH_CLIENT_SINCE(self, self->now, other) {
        was_replaced |= sender->hosting.named < other->hosting.named && other->hosting.named != NEVER;
    }
    if (sender->leave.latest < sent->sent) {
        report(self,
               BREACH(SYMPTOM_WRONG_SESSION, "is still served, though the others were told that it had left",
                      rule_if(sender->asked_to_leave_at != 0, COPROTO_SES_7),
                      rule_if(was_replaced, COPROTO_HST_5), COPROTO_SES_11),
               &(occasion){.at = sender, .cause = sent});
    }
    /* A gap since the line may hide a close still. */
    session_set_leave(self, sender,
                      (time_span){sender->last_gap > sent->sent ? sent->sent + 1 : NEVER, NEVER});
}

void witness_note(judge *self, const delivery *route, const coproto_packet *copy, coproto_time latest_twin) {
    client *sender = route->sender;
    sent_line *sent = route->sent;
    sent->witnessed = true;
    sent->witnessed_at = self->now;
    sent->has_twin = latest_twin != sent->sent;
    sent->was_prompt = self->now - sent->sent < EARLY_ALLOWANCE;
    if (sent->members.fate == COPROTO_MUST_REJECT) {
        return;
    }
    lines_establish(self, sender, sent);
    excuse_end(self, sender, EXCUSE_SHOULD_TAKE_LINE, NULL, sent->sent, self->now + EARLY_ALLOWANCE);
    sender->last_served = later(sender->last_served, sent->sent);
    sender->last_accepted = later(sender->last_accepted, sent->sent);
    sender->activation.after = earlier(sender->activation.after, latest_twin);
    deferred_note_active(self, sender, COPROTO_SES_2);
    note_still_present(self, sender, sent);
    if (sender->id == 0 && sender->greeted && id_in(copy, COPROTO_PLAYER_ID) != 0) {
        client_identify(self, sender, id_in(copy, COPROTO_PLAYER_ID));
    }
    note_exercised(self, COPROTO_TRN_2);
}
