#include "judge/unseen.h"

#include "judge/clients.h"
#include "judge/reign.h"
#include "judge/sent.h"
#include "judge/suspicion.h"

void unseen_sent(judge *self, client *sender, coproto_time until) {
    if (sender->closed != NEVER) {
        return;
    }
    reign_interrupt(self, sender);
    /* Its FIN may be among them. */
    sender->leave.earliest = earlier(sender->leave.earliest, self->now);
    coproto_framer_free(&sender->outbound);
    sender->outbound = (coproto_framer){0};
    sender->outbound_lost = true;
    sent_unknown(self, sender, later(until, self->now));
    self->session_changed = true;
    suspicions_review(self);
}

void unseen_received(judge *self, client *recipient, coproto_time until) {
    reign_interrupt(self, recipient);
    coproto_framer_free(&recipient->inbound);
    recipient->inbound = (coproto_framer){0};
    recipient->inbound_lost = recipient->greeted = true;
    recipient->deaf_until = later(recipient->deaf_until, later(until, self->now));
    /* The relay's FIN may be among them. */
    recipient->leave.earliest = earlier(recipient->leave.earliest,
                                        later(recipient->last_served, self->now - self->settings.deadline));
    self->session_changed = true;
    suspicions_review(self);
}

void unseen_beginning(judge *self, client *midway) {
    self->verdict.saw_outsiders = true;
    unseen_sent(self, midway, self->now);
    unseen_received(self, midway, self->now);
    midway->leave.earliest = NEVER;
    midway->last_accepted = -self->settings.limits.idle_timeout;
}

void unseen_identify(judge *self, client *each, uint32_t id) {
    each->id = self->ids_given[self->id_count++ % COUNT_OF(self->ids_given)] = id;
    self->session_changed = true;
    if (self->settings.watcher.id != NULL) {
        self->settings.watcher.id(self->settings.watcher.user, each->connection, id);
    }
}

bool unseen_player(judge *self, double id) {
    if (!self->settings.real_traffic || id == 0) {
        return false;
    }
    if (self->verdict.saw_outsiders) {
        const client *holder = client_with_id(self, id);
        return holder == NULL || holder->leave.earliest != NEVER;
    }
    for (size_t i = 0; i < COUNT_OF(self->ids_given); i++) {
        if (self->ids_given[i] == id) {
            return false;
        }
    }
    self->verdict.saw_outsiders = self->session_changed = true;
    return true;
}
