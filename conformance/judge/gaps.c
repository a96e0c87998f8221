#include "judge/gaps.h"

#include "judge/deferred.h"
#include "judge/host_conduct.h"
#include "judge/outsiders.h"
#include "judge/rate.h"
#include "judge/sent.h"
#include "judge/session.h"

/* The FIN of that side may be among the missing bytes, until more of its bytes come. */
static void doubt_presence(judge *self, client *each, coproto_time since) {
    each->last_gap = self->now;
    session_may_have_left(self, each, since);
    excuse_grant(self, each,
                 (excuse){.kind = EXCUSE_UNSEEN_CLOSE,
                          .during = {since - self->settings.deadline, NEVER},
                          .reason = NOT_JUDGED_GAP});
    deferred_review(self);
}

void gap_in_sent(judge *self, client *sender, coproto_time until) {
    if (sender->closed != NEVER) {
        return;
    }
    host_conduct_interrupt(self, sender);
    coproto_framer_free(&sender->outbound);
    sender->outbound = (coproto_framer){0};
    sender->outbound_lost = true;
    sent_unknown(self, sender, later(until, self->now));
    rate_note_gap(self, sender, later(until, self->now));
    doubt_presence(self, sender, self->now);
}

void gap_in_received(judge *self, client *recipient, coproto_time until) {
    host_conduct_interrupt(self, recipient);
    host_conduct_missed_bytes(recipient);
    coproto_framer_free(&recipient->inbound);
    recipient->inbound = (coproto_framer){0};
    recipient->inbound_lost = recipient->greeted = true;
    coproto_time since = self->now - self->settings.deadline;
    excuse_grant(self, recipient,
                 (excuse){.kind = EXCUSE_UNREAD_BYTES,
                          .during = {since, later(until, self->now)},
                          .reason = NOT_JUDGED_GAP});
    doubt_presence(self, recipient, later(recipient->last_served, since));
}

void gap_at_beginning(judge *self, client *midway) {
    outsiders_note(self);
    gap_in_sent(self, midway, self->now);
    gap_in_received(self, midway, self->now);
    excuse_end(self, midway, EXCUSE_UNSEEN_CLOSE, NULL, NEVER, 0);
    session_set_leave(self, midway, (time_span){NEVER, NEVER});
    midway->last_gap = 0;
    midway->last_accepted = -self->settings.limits.idle_timeout;
}

void gap_note_bytes(judge *self, client *each, bool from_relay) {
    each->last_alive = self->now;
    /* A relay would not go on sending to a client whose FIN it has had. */
    bool is_still_served = from_relay && self->now > each->unknown_line_at + 2 * late_allowance(self);
    if (!each->inbound_lost && (!each->outbound_lost || is_still_served)) {
        excuse_end(self, each, EXCUSE_UNSEEN_CLOSE, NULL, NEVER, self->now);
    }
    excuse_end(self, each, EXCUSE_CUT_OFF, NULL, NEVER, 0);
}
