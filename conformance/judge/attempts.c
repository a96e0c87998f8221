#include "judge/attempts.h"

#include "judge/blame.h"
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
            strcmp(other->address, opener->address) == 0) {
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
    attempt made = {.connection = opener->connection,
                    .opened = self->now,
                    .answered = NEVER,
                    .past_limit = is_past_limit(self, opener)};
    memcpy(made.address, opener->address, sizeof made.address);
    LIST_ADD(self->attempts, made);
}

static unsigned count_pending(judge *self, const client *opener) {
    session_infer(self);
    unsigned pending = 0;
    FOR_EACH_CLIENT(self, other) {
        pending += other != opener && other->activation.active.latest > opener->opened &&
                   other->leave.latest > opener->opened;
    }
    return pending;
}

bool attempt_may_be_refused(judge *self, const client *opener) {
    /* Attempts from before a capture began may still count. */
    bool may_lack_history =
        self->verdict.saw_outsiders || (self->settings.real_traffic && opener->opened < memory_of(self));
    return may_lack_history || is_past_limit(self, opener) || count_pending(self, opener) >= PENDING_LIMIT;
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
        } else if (length == 0 || strcmp(each->address, opener->address) != 0) {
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

void attempt_welcomed(judge *self, client *opener) {
    note_exercised(self, COPROTO_SES_1);
    coproto_time began = answer(self, opener);
    span last = self->lenient_series;
    if (began == NEVER || began < last.latest) {
        return;
    }
    /* The edge of a fixed window can explain only one of two series that lie within one window. */
    if (last.latest != 0 &&
        self->now - last.earliest < self->settings.limits.attempt_window - EARLY_ALLOWANCE) {
        blame(self,
              BREACH("was welcomed past its address's limit, as the last of a second series", COPROTO_LIM_10),
              &(occasion){.at = opener, .expected = "a close without welcome"});
    }
    self->lenient_series = (span){began, self->now};
}

void attempt_refused(judge *self, client *opener, const char *actual) {
    opener->greeted = true;
    if (actual != NULL && answer(self, opener) != NEVER) {
        note_exercised(self, COPROTO_LIM_10);
    }
    /* A reset that answers a faulty line can wipe out a welcome that has not been read. */
    if (attempt_may_be_refused(self, opener) || (actual != NULL && opener->rejected.until != 0)) {
        return;
    }
    uint32_t capacity = self->settings.limits.max_players;
    unsigned active = session_count_active(self, opener->opened);
    bool full = active >= (capacity != 0 ? capacity : self->capacity_seen);
    bool by_pending = !full && capacity != 0 && active + count_pending(self, opener) >= capacity;
    bool busy_address = false;
    for (size_t i = 0; i < self->attempts.count; i++) {
        const attempt *other = &self->attempts.items[i];
        busy_address |=
            other->connection != opener->connection && strcmp(other->address, opener->address) == 0;
    }
    blame(self,
          BREACH("got no welcome", rule_if(by_pending, COPROTO_SES_5),
                 rule_if(busy_address && !full, COPROTO_LIM_9), COPROTO_SES_1,
                 rule_if(actual != NULL && (self->attempts.count > 2 || !self->settings.fresh_relay),
                         COPROTO_LIM_9),
                 rule_if(self->flood_until > self->now, COPROTO_LIM_6),
                 rule_if(opener->last_byte > opener->opened, COPROTO_FRM_1)),
          &(occasion){.at = opener,
                      .expected = "welcome, unasked",
                      .missing = actual == NULL,
                      .actual = actual,
                      .place = opener->opened_place});
}
