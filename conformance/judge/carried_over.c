#include "judge/carried_over.h"

#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/deferred.h"
#include "judge/outsiders.h"
#include "judge/session.h"

#include <math.h>
#include <string.h>

void carried_over_begin(judge *self) {
    const judged_window *window = self->settings.window;
    for (size_t i = 0; i < REMEMBERED_IDS && window->former_ids[i] != 0; i++) {
        self->ids_given[self->id_count++] = window->former_ids[i];
    }
    if (window->lacks_players) {
        outsiders_note(self);
    }
}

/* The context puts no rule to the test. */
void carried_over_advance(judge *self, coproto_time next) {
    coproto_time from = self->settings.window->from;
    if (self->clock < from && next >= from) {
        self->verdict.exercised = (rule_set){0};
        self->verdict.unjudged = (not_judged){0};
        self->verdict.choices = 0;
    }
}

static void adopt_activation(judge *self, client *subject) {
    activation *state = &subject->activation;
    state->first_try = state->after = earlier(state->first_try, self->now);
    state->tries += state->tries == 0;
    state->answered = true;
    state->doubt = COPROTO_RULE_NONE;
    deferred_note_active(self, subject, COPROTO_SES_2);
}

void carried_over_adopt(judge *self, client *subject, const event *standing) {
    client_standing known;
    if (standing->length != sizeof known) {
        return;
    }
    memcpy(&known, standing->bytes, sizeof known);
    if (known.id != 0) {
        subject->greeted = true;
        client_identify(self, subject, known.id);
    }
    if (known.is_active) {
        adopt_activation(self, subject);
    }
    if (known.is_host) {
        subject->hosting.named = self->now;
        subject->hosting.told = self->had_host = true;
        note_session_changed(self, subject);
        if (self->settings.watcher.host != NULL) {
            self->settings.watcher.host(self->settings.watcher.user, subject->id, self->now);
        }
    }
    subject->conduct =
        (host_conduct){.lost_track = true, .thinks_it_is_host = known.may_think_it_is_host ? MAYBE : NO};
    subject->retired_hits =
        (sequence_history){.used = known.used_sequence, .forwarded = known.forwarded_sequence};
    if (known.forwarded_sequence != 0) {
        subject->last_forwarded_sequence = known.forwarded_sequence;
        subject->last_forwarded_hit = self->now;
    }
}

client_standing judge_standing(judge *self, uint32_t connection) {
    client *subject = client_of(self, connection);
    if (subject == NULL) {
        return (client_standing){0};
    }
    sequence_history hits = combat_history(subject);
    return (client_standing){
        .id = subject->id,
        .is_active = subject->activation.shown || session_surely_active(self, subject, self->now, self->now),
        .is_host = judge_host(self) == connection,
        .may_think_it_is_host = subject->conduct.thinks_it_is_host != NO,
        .used_sequence = fmax(0, fmin(fmax(hits.used, hits.malformed), UINT32_MAX)),
        .forwarded_sequence = subject->last_forwarded_hit > subject->unknown_line_at
                                  ? fmax(0, fmin(subject->last_forwarded_sequence, UINT32_MAX))
                                  : 0};
}

void judge_describe_past(judge *self, judged_window *window) {
    size_t count = self->id_count < REMEMBERED_IDS ? self->id_count : REMEMBERED_IDS;
    size_t kept = 0;
    memset(window->former_ids, 0, sizeof window->former_ids);
    for (size_t i = self->id_count - count; i < self->id_count; i++) {
        window->former_ids[kept] = self->ids_given[i % REMEMBERED_IDS];
        kept += window->former_ids[kept] != 0;
    }
    window->lacks_players =
        self->verdict.saw_outsiders || (judge_host(self) < 0 && session_count_active(self, self->now) > 0);
}
