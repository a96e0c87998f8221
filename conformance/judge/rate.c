#include "judge/rate.h"

#include "judge/backlog.h"
#include "judge/findings.h"

#include <string.h>

/* Lines can bunch up on their way, so a relay may see in one second what was sent in this long. */
#define CROWDED_SECOND (1150 * COPROTO_MILLISECOND)
#define BUNCHING_MARGIN (50 * COPROTO_MILLISECOND)
#define BURST_LENGTH (250 * COPROTO_MILLISECOND)
#define RECOVERY (2 * COPROTO_SECOND)
#define ESCALATION_DEADLINE (30 * COPROTO_SECOND)
#define MUTE (2 * COPROTO_SECOND - EARLY_ALLOWANCE)

enum { FLOOD_FACTOR = 3, REMEMBERED_SECONDS = 40 };

/* When the line `back` lines before the new one was sent, or long ago. */
static coproto_time sent_before(const traffic *state, uint32_t rate, uint32_t back) {
    return back > 0 && state->lines >= back ? state->recent.items[(state->lines - back) % rate] : -NEVER;
}

static void follow_flood(const judge *self, traffic *state, uint32_t rate) {
    coproto_time elapsed = self->now - state->second_began;
    if (elapsed >= COPROTO_SECOND || state->lines == 0) {
        double per_second = (double)state->lines_this_second * COPROTO_SECOND / (double)later(elapsed, 1);
        if (per_second < 0.9 * FLOOD_FACTOR * rate) {
            state->flood_began = state->last_through = self->now;
            state->escalated = false;
        }
        state->second_began = self->now;
        state->lines_this_second = 0;
    }
    state->lines_this_second++;
}

static void note_excess(judge *self, client *sender, uint32_t rate) {
    traffic *state = &sender->traffic;
    if (state->excess++ == 0) {
        state->first_excess = self->now;
    }
    /* LIM-8 protects one burst, with quiet after it. */
    bool flooded = state->excess > rate * 2 / 3 || self->now - state->first_excess > BURST_LENGTH;
    /* A relay that reads the excess later may pause on top of that, as its escalation. */
    state->backlog_until =
        later(state->backlog_until, self->now + RECOVERY) + FLOOD_FACTOR * COPROTO_SECOND / rate;
    state->throttled_until = flooded ? NEVER : self->now + RECOVERY;
    excuse_grant(self, sender,
                 (excuse){.kind = EXCUSE_PAST_RATE,
                          .during = {self->now, state->throttled_until},
                          .reason = NOT_JUDGED_PAST_RATE});
    if (flooded) {
        excuse_grant(self, sender, (excuse){.kind = EXCUSE_FLOOD, .during = {self->now, NEVER}});
    }
    self->flood_until = self->now + RECOVERY + self->settings.deadline;
    note_exercised(self, COPROTO_LIM_5);
}

void rate_note_sent(judge *self, client *sender, sent_line *sent) {
    traffic *state = &sender->traffic;
    uint32_t rate = self->settings.limits.packet_rate;
    follow_flood(self, state, rate);
    if (self->now - sent_before(state, rate, rate / 2) < COPROTO_SECOND) {
        sent->traits |= TRAIT_FAST;
        note_exercised(self, COPROTO_LIM_4);
    }
    bool crowded = self->now - sent_before(state, rate, rate) < CROWDED_SECOND;
    state->last_crowded = crowded ? self->now : state->last_crowded;
    /* LIM-8 serves a client again after two quiet seconds, so a line before that prolongs the excess. */
    sent->throttled = crowded || self->now < state->throttled_until;
    state->past_rate = self->now - sent_before(state, rate, rate) < COPROTO_SECOND ? state->past_rate + 1 : 0;
    if (sent->throttled) {
        note_excess(self, sender, rate);
    } else if (state->excess > 0) {
        note_exercised(self, COPROTO_LIM_8);
    }
    sent->done = sent->flushed =
        (sent->throttled ? state->backlog_until : self->now) + self->settings.deadline;
    if (state->recent.count < rate) {
        LIST_ADD(state->recent, self->now);
    } else {
        state->recent.items[state->lines % rate] = self->now;
    }
    state->lines++;
}

void rate_note_gap(judge *self, client *sender, coproto_time until) {
    excuse_grant(self, sender,
                 (excuse){.kind = EXCUSE_PAST_RATE,
                          .during = {self->now, until + RECOVERY},
                          .reason = NOT_JUDGED_GAP});
}

static void remember_forwarded(traffic *state, uint32_t rate, coproto_time sent) {
    size_t limit = (size_t)rate * REMEMBERED_SECONDS;
    if (state->forwarded.count == 2 * limit) {
        memmove(state->forwarded.items, state->forwarded.items + limit, limit * sizeof(coproto_time));
        state->forwarded.count = limit;
    }
    LIST_ADD(state->forwarded, sent);
    coproto_time *times = state->forwarded.items;
    for (size_t i = state->forwarded.count - 1; i > 0 && times[i - 1] > sent; i--) {
        times[i] = times[i - 1];
        times[i - 1] = sent;
    }
}

static void check_ceiling(judge *self, client *sender, uint32_t rate) {
    const traffic *state = &sender->traffic;
    for (size_t seconds = 1; rate * (seconds + 1) < state->forwarded.count; seconds++) {
        size_t allowed = rate * (seconds + 1);
        coproto_time first_sent = state->forwarded.items[state->forwarded.count - 1 - allowed];
        if (self->now - first_sent <= (coproto_time)seconds * COPROTO_SECOND) {
            text expected = {0};
            text_printf(&expected, "at most %zu of its packets within %zu s", allowed, seconds);
            report(
                self,
                BREACH(SYMPTOM_OVER_LIMIT, "had more packets forwarded than the rate allows", COPROTO_LIM_5),
                &(occasion){.at = sender, .expected = expected.bytes});
            text_free(&expected);
            return;
        }
    }
}

static void check_escalation(judge *self, client *sender) {
    traffic *state = &sender->traffic;
    state->escalated |= self->now - state->last_through >= MUTE;
    state->last_through = self->now;
    bool still_flooding = self->now - state->second_began < COPROTO_SECOND;
    if (still_flooding && !state->escalated &&
        self->now - state->flood_began > ESCALATION_DEADLINE + late_allowance(self)) {
        state->escalated = true;
        report(self,
               BREACH(SYMPTOM_OVER_LIMIT, "has flooded for 30 s, and its packets still get through",
                      COPROTO_LIM_7),
               &(occasion){.at = sender, .expected = "a close, or 2 s in which nothing of it is forwarded"});
    }
}

/* A prompt copy, well after the last excess, shows that the relay has no backlog and has let it go. */
static void note_served_again(judge *self, client *sender, const sent_line *sent) {
    traffic *state = &sender->traffic;
    if (sent->sent > state->last_crowded + RECOVERY && sent->was_prompt) {
        state->throttled_until = earlier(state->throttled_until, self->now);
        state->backlog_until = earlier(state->backlog_until, self->now);
        excuse_end(self, sender, EXCUSE_PAST_RATE, NULL, NEVER, self->now);
        excuse_end(self, sender, EXCUSE_FLOOD, NULL, NEVER, self->now);
    }
}

/* The relay found the lines sent since `held_since` closer together than they were sent, by up to `gain`. If
 * that takes a client past the rate, it is an excess like any other. */
static void note_bunching(judge *self, client *sender, coproto_time held_since, coproto_time gain) {
    uint32_t rate = self->settings.limits.packet_rate;
    if (sent_before(&sender->traffic, rate, rate) > self->now - COPROTO_SECOND - gain - BUNCHING_MARGIN) {
        sender->traffic.last_crowded = self->now;
        excuse_grant(self, sender,
                     (excuse){.kind = EXCUSE_PAST_RATE,
                              .during = {held_since, self->now},
                              .reason = NOT_JUDGED_PAST_RATE});
        note_excess(self, sender, rate);
    }
}

/* A delay that falls shows the relay catching up after a hold-up. That meets every client, and also one whose
 * lines go to nobody. */
static void note_catching_up(judge *self, traffic *state, const sent_line *sent) {
    coproto_time gain = state->slowest.delay - (self->now - sent->sent);
    if (gain <= 0 || self->now - state->slowest.seen > COPROTO_SECOND) {
        state->slowest.delay = self->now - sent->sent;
        state->slowest.sent = sent->sent;
        state->slowest.seen = self->now;
        state->slowest.gain_allowed_for = CROWDED_SECOND - COPROTO_SECOND;
    } else if (gain > state->slowest.gain_allowed_for) {
        state->slowest.gain_allowed_for = gain;
        FOR_EACH_CLIENT(self, each) {
            note_bunching(self, each, state->slowest.sent, gain);
        }
    }
}

void rate_note_forwarded(judge *self, client *sender, const client *recipient, const sent_line *sent) {
    uint32_t rate = self->settings.limits.packet_rate;
    remember_forwarded(&sender->traffic, rate, sent->sent);
    if (!backlog_is_behind(self, recipient)) {
        note_catching_up(self, &sender->traffic, sent);
    }
    if (sent->throttled) {
        check_ceiling(self, sender, rate);
        check_escalation(self, sender);
        note_served_again(self, sender, sent);
        if (!sent->was_prompt && sender->traffic.is_prompt_within_rate) {
            note_choice(self, CHOICE_DEFERS_EXCESS);
        }
    } else {
        sender->traffic.is_prompt_within_rate = sent->was_prompt;
    }
}
