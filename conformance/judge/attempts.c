#include "judge/attempts.h"

#include "judge/findings.h"
#include "judge/session.h"

#include <string.h>

enum { PENDING_LIMIT = 16, ATTEMPT_LIMIT = 4096 };

static coproto_time memory_of(const judge *self) {
    return self->settings.limits.attempt_window + late_allowance(self);
}

/* An address that has gone past its limit may stay barred until it has been quiet for a whole window. */
static bool is_past_limit(const judge *self, const client *opener) {
    uint32_t others = 0;
    for (size_t i = 0; i < self->attempts.count; i++) {
        const attempt *other = &self->attempts.items[i];
        if (other->connection != opener->connection && other->opened > opener->opened - memory_of(self) &&
            other->address == opener->address) {
            if (other->past_limit || ++others == self->settings.limits.attempts_per_window) {
                return true;
            }
        }
    }
    return self->attempts.count >= ATTEMPT_LIMIT;
}

void attempt_begin(judge *self, const client *opener) {
    size_t old = self->attempts.count >= ATTEMPT_LIMIT + 1;
    coproto_time horizon = self->now - memory_of(self) - 2 * late_allowance(self);
    while (old < self->attempts.count && self->attempts.items[old].opened < horizon) {
        old++;
    }
    if (old > 0) {
        self->attempts.count -= old;
        memmove(self->attempts.items, self->attempts.items + old, self->attempts.count * sizeof(attempt));
    }
    attempt made = {.address = opener->address,
                    .connection = opener->connection,
                    .opened = self->now,
                    .answered = NEVER,
                    .past_limit = is_past_limit(self, opener)};
    LIST_ADD(self->attempts, made);
}

static unsigned count_pending(judge *self, const client *opener) {
    session_infer(self);
    unsigned pending = 0;
    FOR_EACH_CLIENT_SINCE(self, opener->opened, other) {
        pending += other != opener && other->activation.active.latest > opener->opened &&
                   other->leave.latest > opener->opened;
    }
    return pending;
}

/* Attempts from before a capture began, or from outside it, may still count. */
static bool may_lack_history(const judge *self, const client *opener) {
    coproto_time began = self->settings.window->from;
    return self->verdict.saw_outsiders ||
           ((self->settings.real_traffic || began > 0) && opener->opened < began + memory_of(self));
}

bool attempt_may_be_refused(judge *self, const client *opener) {
    return may_lack_history(self, opener) || is_past_limit(self, opener) ||
           count_pending(self, opener) >= PENDING_LIMIT;
}

/* Notes the answer. If the attempt ends a series of the kind that LIM-10 describes, returns when the
 * series began; else NEVER. */
static coproto_time answer(judge *self, const client *opener) {
    const coproto_limits *limits = &self->settings.limits;
    coproto_time longest = earlier(COPROTO_SECOND, limits->attempt_window / 4);
    coproto_time next_opened = NEVER;
    uint32_t length = 0;
    for (size_t i = self->attempts.count; i-- > 0;) {
        attempt *each = &self->attempts.items[i];
        if (each->connection == opener->connection) {
            each->answered = self->now;
        } else if (length > 0 && self->now - each->opened > longest) {
            break;
        } else if (length == 0 || each->address != opener->address) {
            continue;
        }
        if (each->answered > next_opened || self->now - each->opened > longest) {
            break;
        }
        next_opened = each->opened;
        if (++length > limits->attempts_per_window) {
            return each->opened;
        }
    }
    return NEVER;
}

/* Whether the edges of fixed windows, whose length has a timeout's tolerance, can fall in both series. */
static bool may_both_meet_edges(const judge *self, time_span first, time_span second) {
    coproto_time shortest = self->settings.limits.attempt_window - EARLY_ALLOWANCE;
    coproto_time longest = self->settings.limits.attempt_window + late_allowance(self);
    coproto_time most_apart = second.latest - first.earliest;
    return most_apart >= 2 * shortest ||
           (most_apart >= shortest && second.earliest - first.latest <= longest);
}

void attempt_welcomed(judge *self, client *opener) {
    note_exercised(self, COPROTO_SES_1);
    coproto_time began = answer(self, opener);
    time_span last = self->lenient_series;
    if (began == NEVER || began < last.latest) {
        return;
    }
    if (last.latest != 0 && !may_both_meet_edges(self, last, (time_span){began, self->now})) {
        report(self,
               BREACH(SYMPTOM_OVER_LIMIT,
                      "was welcomed past its address's limit, as the last of a second series",
                      COPROTO_LIM_10),
               &(occasion){.at = opener, .expected = "a close without welcome"});
    }
    self->lenient_series = (time_span){began, self->now};
}

void attempt_refused(judge *self, client *opener, const char *actual) {
    opener->greeted = true;
    if (actual != NULL && answer(self, opener) != NEVER) {
        note_exercised(self, COPROTO_LIM_10);
    }
    if (attempt_may_be_refused(self, opener)) {
        self->verdict.unjudged.packets[NOT_JUDGED_OUTSIDER] += may_lack_history(self, opener);
        return;
    }
    uint32_t capacity = self->settings.limits.max_players;
    unsigned active = session_count_active(self, opener->opened);
    bool full = active >= (capacity != 0 ? capacity : self->capacity_seen);
    unsigned open = 0;
    FOR_EACH_CLIENT(self, other) {
        open += other != opener && other->closed > opener->opened;
    }
    bool by_pending = !full && capacity != 0 && open >= capacity;
    bool busy_address = false;
    for (size_t i = 0; i < self->attempts.count; i++) {
        const attempt *other = &self->attempts.items[i];
        busy_address |= other->connection != opener->connection && other->address == opener->address;
    }
    /* What allows a close allows it here too: a reset can wipe out a welcome that has not been read. */
    report(self,
           BREACH(actual != NULL ? SYMPTOM_CLOSE : SYMPTOM_NO_NOTICE | SYMPTOM_BY_DELAY, "got no welcome",
                  rule_if(by_pending, COPROTO_SES_5), rule_if(busy_address && !full, COPROTO_LIM_9),
                  COPROTO_SES_1,
                  rule_if(actual != NULL && (self->attempts.count > 2 || !self->settings.fresh_relay),
                          COPROTO_LIM_9),
                  rule_if(self->flood_until > self->now, COPROTO_LIM_6),
                  rule_if(opener->last_byte > opener->opened, COPROTO_FRM_1)),
           &(occasion){.at = opener,
                       .expected = "welcome, unasked",
                       .when = {opener->opened,
                                actual != NULL ? self->now : opener->opened + self->settings.deadline},
                       .actual = actual,
                       .place = opener->opened_place});
}
