#include "judge/catch_up.h"

#include "judge/acceptance.h"
#include "judge/audience.h"
#include "judge/backlog.h"
#include "judge/clients.h"
#include "judge/delivery.h"
#include "judge/snapshot.h"

/* Walks back through the recipient's lines that may still bring it catch-up of a type. */
typedef struct {
    const client *recipient;
    const coproto_descriptor *type;
    coproto_time flushed_since;
    int stream;
    size_t taken;
} invitation_walk;

static invitation_walk walk_invitations(const judge *self, const client *recipient, coproto_type type,
                                        coproto_time lateness) {
    return (invitation_walk){.recipient = recipient,
                             .type = coproto_describe(type),
                             .flushed_since = backlog_arrival(self, recipient) - lateness};
}

static const sent_line *next_invitation(invitation_walk *walk) {
    for (; walk->type->caching != COPROTO_NOT_CACHED && stream_exists(walk->stream);
         walk->stream = stream_after(walk->stream), walk->taken = 0) {
        const stream *lines = &walk->recipient->streams[walk->stream];
        while (walk->taken < lines->kept.count) {
            const sent_line *each = lines->kept.items[lines->kept.count - ++walk->taken];
            if (each->flushed < walk->flushed_since) {
                break;
            }
            if (walk->type->catch_up == COPROTO_ON_ACTIVATION ? each->may_activate : each->invites_catch_up) {
                return each;
            }
        }
    }
    return NULL;
}

catch_up_fit catch_up_fits(judge *self, const delivery *route, const coproto_packet *received) {
    const sent_line *sent = route->sent;
    invitation_walk walk = walk_invitations(self, route->recipient, sent->type, self->settings.deadline);
    size_t next = client_pairing(route->recipient, route->sender)->next[sent->type];
    bool is_older =
        route->position + 1 < next && !snapshot_is_empty(received) && self->line_overtaken_at == 0;
    if (walk.type->caching == COPROTO_NOT_CACHED || route->recipient->last_invitation < walk.flushed_since ||
        is_older || breaks_must(delivery_line_breach(self, route, received))) {
        return NO_CATCH_UP;
    }
    coproto_time superseded = acceptance_superseded(self, route->sender, route->position, sent->type);
    catch_up_fit best = NO_CATCH_UP;
    for (const sent_line *invitation; best != CATCH_UP && (invitation = next_invitation(&walk)) != NULL;) {
        time_span during = {invitation->sent, earlier(invitation->flushed, self->now)};
        bool fits_number = self->line_overtaken_at == 0 || invitation->sent < self->line_overtaken_at;
        if (sent->sent <= during.latest && superseded > during.earliest && fits_number) {
            breach broken = audience_breach(self, route, received, during, true);
            best = !is_breach(broken)                          ? CATCH_UP
                   : (broken.symptoms & SYMPTOM_BY_SCOPE) != 0 ? CATCH_UP_BUT_FOR_SCOPE
                                                               : best;
        }
    }
    return best;
}

coproto_time catch_up_invited_at(const judge *self, const client *recipient, coproto_type type,
                                 coproto_time lateness) {
    invitation_walk walk = walk_invitations(self, recipient, type, lateness);
    /* A relay that breaks SES-10 may take the opening for an activation. */
    coproto_time first = recipient->activation.tries == 0 ? recipient->opened : NEVER;
    for (const sent_line *invitation; (invitation = next_invitation(&walk)) != NULL;) {
        first = earlier(first, invitation->sent);
    }
    return first;
}
