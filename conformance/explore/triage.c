#include "explore/triage.h"

#include "explore/session_play.h"
#include "explore/shrink.h"
#include "link/clock.h"
#include "run/confirming.h"

#include <stdlib.h>

enum { STEADY_TRIES = 3, CONFIRMING_TRIES = 3 };

/* About what a step takes in the last try of confirming. */
#define CONFIRMING_STEP (250 * COPROTO_MILLISECOND)

typedef struct {
    lane *on;
    lane reference; /* simulated */
    coproto_rule rule;
    rule_set suspects;
    bool on_new_relay;
    coproto_time began;
    coproto_time confirming_takes; /* an estimate, for the last session that showed the fault */
    text error;
} triage;

size_t session_write_reproducer(const session *self, coproto_rule rule, text *script) {
    const char *id = coproto_rule_id(rule);
    text_printf(script, "title  A session that `relaycheck explore` found to break %s\nrules  %s\nfresh\n\n",
                id, id);
    return session_write(self, script, NULL);
}

/* A plainer session may put the same fault under a better rule. */
static const finding *find_again(const triage *self, const finding_list *findings, bool may_move) {
    const finding *related = NULL;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *each = &findings->items[i];
        if (each->rule == self->rule) {
            return each;
        }
        related = may_move && rule_set_has(&self->suspects, each->rule) ? each : related;
    }
    return related;
}

/* How many of the moves were reached. */
static size_t moves_played(const session *played, const transcript *record) {
    unsigned *last_lines = memory_new(played->moves.count * sizeof *last_lines);
    text script = {0};
    session_write(played, &script, last_lines);
    uint64_t reached = record->events.count > 0 ? record->events.items[record->events.count - 1].place : 0;
    size_t count = 1;
    while (count < played->moves.count && (last_lines[count - 1] < reached || last_lines[count] == reached)) {
        count++;
    }
    text_free(&script);
    free(last_lines);
    return count;
}

/* A relay can go down with the last step, where nothing is left to miss. `run` looks for that too. */
static bool may_have_gone_down(const triage *self, const trial *result) {
    return self->rule == COPROTO_FRM_9 && result->relay == RELAY_SERVING && self->on->link != NULL &&
           !result->outcome.interrupted;
}

static void estimate_confirming(triage *self, const trial *shown, const finding *found, coproto_time took) {
    coproto_time each_try = took + (found->overdue ? timing_deadline(self->on->timing) : 0);
    self->confirming_takes =
        CONFIRMING_TRIES * each_try + (coproto_time)shown->outcome.steps * CONFIRMING_STEP;
}

/* Shrinking makes confirming quicker, so it gets half of the time in any case. */
static coproto_time end_of_shrinking(const triage *self) {
    coproto_time half = (self->on->cutoff - self->began) / 2;
    return self->on->cutoff - (self->confirming_takes < half ? self->confirming_takes : half);
}

static bool has_time_to_shrink(const triage *self) {
    return link_interrupted() == 0 && clock_now() < end_of_shrinking(self);
}

static bool shows_fault(triage *self, session *candidate, bool may_move) {
    coproto_time before = clock_now();
    if (self->on_new_relay) {
        lane_retire_used(self->on);
    }
    relay_timing *timing = self->on->timing;
    play_terms terms = {.settle = 2 * timing_settle(timing), .deadline = timing_short_deadline(timing)};
    trial result;
    const finding *found = NULL;
    if (!lane_must_stop(self->on) && session_play(self->on, candidate, terms, &result, &self->error)) {
        if (may_have_gone_down(self, &result)) {
            trial_check_relay(self->on, &result);
        }
        bool is_out = result.relay != RELAY_SERVING;
        if (is_out) {
            lane_retire_used(self->on);
        }
        size_t played = moves_played(candidate, &result.outcome.record);
        if (!lane_must_stop(self->on)) {
            found = find_again(self, &result.outcome.findings, may_move && played == candidate->moves.count);
        }
        if (found != NULL) {
            estimate_confirming(self, &result, found, clock_now() - before);
            self->rule = found->rule;
            self->suspects = found->suspects;
            session_remove(candidate, played, is_out ? 0 : candidate->moves.count - played);
        }
        trial_free(&result);
    }
    return found != NULL;
}

/* One that is skipped on a legal relay would not pass there. */
static bool can_be_played_out(triage *self, const session *candidate) {
    trial result;
    bool can = session_play(&self->reference, candidate, SIMULATED_TERMS, &result, &self->error) &&
               result.outcome.skipped == NULL;
    trial_free(&result);
    return can;
}

static bool test_candidate(void *user, session *candidate) {
    triage *self = user;
    return has_time_to_shrink(self) && can_be_played_out(self, candidate) &&
           shows_fault(self, candidate, true);
}

/* As `run` would: with a new relay, the full deadline, and no rule taken as broken. */
static bool confirm(triage *self, const session *candidate, reproducer *made) {
    breach_tally *shared = self->on->tally;
    breach_tally empty = {0};
    text script = {0};
    scenario_list read = {0};
    session_write_reproducer(candidate, self->rule, &script);
    self->on->tally = &empty;
    const finding *found = NULL;
    if (script_read_text("session", script.bytes, script.length, &self->on->relay.limits, &read,
                         &self->error) &&
        confirm_scenario(self->on, &read.items[0], &made->shown, &self->error)) {
        if (may_have_gone_down(self, &made->shown)) {
            confirm_outage(self->on, &made->shown);
        }
        found = lane_must_stop(self->on) ? NULL : find_again(self, &made->shown.outcome.findings, true);
    }
    if (found != NULL) {
        made->shortest = session_copy(candidate);
        made->finding = (size_t)(found - made->shown.outcome.findings.items);
    } else {
        trial_free(&made->shown);
    }
    self->on->tally = shared;
    scenario_list_free(&read);
    text_free(&script);
    return found != NULL;
}

/* Shrinking tends to stop at the very edge of a fault, where it may show only now and then. */
static bool is_steady(triage *self, const session *candidate) {
    bool shows = true;
    for (int tries = 0; shows && tries < STEADY_TRIES && has_time_to_shrink(self); tries++) {
        session copy = session_copy(candidate);
        shows = shows_fault(self, &copy, false);
        session_free(&copy);
    }
    return shows;
}

/* On a used relay shrinking is quick, but what earlier tries left there may fake the fault, or hide it. */
static bool shrink_and_confirm(triage *self, const session *whole, bool on_new_relay, reproducer *made) {
    triage before = *self;
    session shrunk = session_copy(whole);
    self->on_new_relay = on_new_relay;
    bool confirmed = false;
    if (on_new_relay || shows_fault(self, &shrunk, false)) {
        session_shrink(&shrunk, test_candidate, self);
        confirmed = is_steady(self, &shrunk) && confirm(self, &shrunk, made);
    }
    self->rule = before.rule;
    self->suspects = before.suspects;
    session_free(&shrunk);
    return confirmed;
}

/* `wanted` has a bit for each session of the history, from the last one back. */
static session joined(session_history history, uint32_t wanted) {
    session whole = {0};
    for (size_t back = history.count; back-- > 0;) {
        if ((wanted >> back & 1) != 0) {
            session_append(&whole, &history.sessions[history.count - 1 - back]);
        }
    }
    return whole;
}

static bool history_shows_fault(triage *self, session_history history, uint32_t wanted) {
    session whole = joined(history, wanted);
    bool shows = shows_fault(self, &whole, false);
    session_free(&whole);
    return shows;
}

/* The sessions that a new relay needs to show the fault, or 0. */
static uint32_t find_needed(triage *self, session_history history) {
    uint32_t all = (UINT32_C(1) << history.count) - 1;
    uint32_t needed = 1;
    self->on_new_relay = true;
    while (!history_shows_fault(self, history, needed)) {
        if (needed == all) {
            return 0;
        }
        needed = needed == 1 ? 3 : all;
    }
    for (size_t back = history.count; needed > 3 && back-- > 1 && has_time_to_shrink(self);) {
        uint32_t fewer = needed & ~(UINT32_C(1) << back);
        needed = history_shows_fault(self, history, fewer) ? fewer : needed;
    }
    return needed;
}

bool triage_reproduce(lane *on, session_history history, const finding *found, reproducer *made) {
    triage self = {.on = on,
                   .reference = lane_on_reference(on),
                   .rule = found->rule,
                   .suspects = found->suspects,
                   .began = clock_now()};
    *made = (reproducer){0};
    uint32_t needed = find_needed(&self, history);
    session whole = joined(history, needed);
    bool confirmed =
        needed != 0 && ((needed == 1 && shrink_and_confirm(&self, &whole, false, made)) ||
                        shrink_and_confirm(&self, &whole, true, made) || confirm(&self, &whole, made));
    session_free(&whole);
    lane_retire_used(on);
    lane_stop(&self.reference);
    text_free(&self.error);
    return confirmed;
}

void reproducer_free(reproducer *made) {
    session_free(&made->shortest);
    trial_free(&made->shown);
}
