#include "explore/triage.h"

#include "explore/played_part.h"
#include "explore/reproducer_script.h"
#include "explore/session_play.h"
#include "explore/shrink.h"
#include "run/confirming.h"
#include "support/clock.h"

#include <stdlib.h>

enum { STEADY_TRIES = 3, CONFIRMING_TRIES = 3, BULK_DEADLINES = 4, FALLBACKS = 3 };

/* About what the longer settle times of confirming add for each move. */
#define CONFIRMING_MOVE (25 * COPROTO_MILLISECOND)

typedef struct {
    coproto_rule rule;
    rule_set suspects;
} fault;

typedef struct {
    session shown;
    fault as;
} stage;

typedef struct {
    lane *on;
    lane reference; /* simulated */
    triage_request asked;
    fault sought;
    LIST(stage) stages; /* of the last shrinking, from the whole session on */
    bool on_new_relay;
    coproto_time began;
    coproto_time confirming_takes; /* an estimate, for the last session that showed the fault */
    text error;
} triage;

static const finding *find_again(const triage *self, const finding_list *findings, bool may_move) {
    const finding *same = finding_list_under(findings, self->sought.rule);
    for (size_t i = findings->count; same == NULL && may_move && !self->asked.keeps_rule && i-- > 0;) {
        same = rule_set_has(&self->sought.suspects, findings->items[i].rule) ? &findings->items[i] : NULL;
    }
    return same;
}

/* A relay can go down with the last step, where nothing is left to miss. `run` looks for that too. */
static bool may_have_gone_down(const triage *self, const trial *result) {
    return self->sought.rule == COPROTO_FRM_9 && result->relay == RELAY_SERVING && self->on->link != NULL &&
           !result->outcome.interrupted;
}

/* Shrinking makes confirming quicker, so it gets half of the time in any case. A fifth is for the fallbacks.
 */
static coproto_time end_of_shrinking(const triage *self) {
    coproto_time all = self->asked.ends - self->began;
    coproto_time kept = self->confirming_takes > all / 5 ? self->confirming_takes : all / 5;
    return self->asked.ends - (kept < all / 2 ? kept : all / 2);
}

static bool has_time_to_shrink(const triage *self) {
    return link_interrupted() == 0 && clock_now() < end_of_shrinking(self);
}

/* It plays no longer than the session in which the fault showed. */
static bool has_time_to_play(const triage *self, const session *candidate) {
    coproto_time waiting = session_least_time(candidate);
    return clock_now() + (waiting < self->asked.took ? waiting : self->asked.took) < end_of_shrinking(self);
}

static bool has_move(const session *candidate, move_kind kind) {
    bool has = false;
    for (size_t i = 0; i < candidate->moves.count; i++) {
        has |= candidate->moves.items[i].kind == kind;
    }
    return has;
}

/* Under the traffic of a loop, a relay takes longer than was measured. */
static play_terms hasty_terms(const triage *self, const session *candidate) {
    relay_timing *timing = self->on->timing;
    coproto_time deadline =
        timing_short_deadline(timing) * (has_move(candidate, MOVE_LOOP) ? BULK_DEADLINES : 1);
    return (play_terms){.settle = 2 * timing_settle(timing),
                        .deadline = deadline < timing_deadline(timing) ? deadline : timing_deadline(timing)};
}

static void note_shown(triage *self, const session *shown, const finding *found, coproto_time took) {
    coproto_time each_try = took + (found->overdue ? timing_deadline_under_load(self->on->timing) : 0);
    self->confirming_takes = CONFIRMING_TRIES * each_try + (coproto_time)shown->moves.count * CONFIRMING_MOVE;
    self->sought = (fault){found->rule, found->suspects};
}

/* Leaves only the part of the candidate that was played. */
static bool shows_fault(triage *self, session *candidate, bool may_move) {
    coproto_time before = clock_now();
    coproto_rule aim = self->asked.keeps_rule ? self->sought.rule : COPROTO_RULE_NONE;
    trial result;
    lane_set_cutoff(self->on, (work_cutoff){.at = end_of_shrinking(self)});
    if (self->on_new_relay) {
        lane_retire_used(self->on);
    }
    if (lane_must_stop(self->on) ||
        !session_play(self->on, candidate, aim, hasty_terms(self, candidate), &result, &self->error)) {
        return false;
    }
    if (may_have_gone_down(self, &result)) {
        trial_check_relay(self->on, &result);
    }
    if (result.relay != RELAY_SERVING) {
        lane_retire_used(self->on);
    } else {
        unsigned header_lines = aim != COPROTO_RULE_NONE ? REPRODUCER_HEADER_LINES : 0;
        may_move &= !session_keep_played(candidate, &result.outcome.record, header_lines);
    }
    const finding *found =
        lane_must_stop(self->on) ? NULL : find_again(self, &result.outcome.findings, may_move);
    bool shows = found != NULL;
    if (shows) {
        note_shown(self, candidate, found, clock_now() - before);
    }
    trial_free(&result);
    return shows;
}

/* One that is skipped on a legal relay would not pass there. */
static bool can_be_played_out(triage *self, const session *candidate) {
    trial result;
    lane_set_cutoff(&self->reference, (work_cutoff){.at = self->asked.ends});
    bool can = session_play(&self->reference, candidate, COPROTO_RULE_NONE, SIMULATED_TERMS, &result,
                            &self->error) &&
               result.outcome.skipped == NULL;
    trial_free(&result);
    return can;
}

static bool shows_again(triage *self, const session *candidate, int times) {
    bool shows = true;
    while (shows && times-- > 0) {
        session copy = session_copy(candidate);
        shows = shows_fault(self, &copy, false);
        session_free(&copy);
    }
    return shows;
}

static void add_stage(triage *self, const session *shown) {
    LIST_ADD(self->stages, (stage){session_copy(shown), self->sought});
}

static void forget_stages(triage *self) {
    while (self->stages.count > 0) {
        session_free(&self->stages.items[--self->stages.count].shown);
    }
}

/* What a stall brings about depends on buffers and timing, and one lucky try would lead all later ones
 * astray.
 */
static bool is_no_luck(triage *self, const session *candidate) {
    return !has_move(candidate, MOVE_STALL) || session_is_long(candidate) ||
           shows_again(self, candidate, STEADY_TRIES - 1);
}

static shrink_answer test_candidate(void *user, session *candidate) {
    triage *self = user;
    fault before = self->sought;
    if (!has_time_to_shrink(self)) {
        return NO_MORE_TRIES;
    }
    if (has_time_to_play(self, candidate) && shows_fault(self, candidate, true) &&
        is_no_luck(self, candidate) && can_be_played_out(self, candidate)) {
        add_stage(self, candidate);
        return FAULT_SHOWS;
    }
    self->sought = before;
    return FAULT_IS_GONE;
}

/* As `run` would: with a new relay, the full deadline, and no rule taken as broken. */
static bool confirm(triage *self, const session *candidate, reproducer *made) {
    breach_tally *shared = self->on->tally;
    breach_tally empty = {0};
    text script = {0};
    scenario_list read = {0};
    reproducer_script_write(candidate, self->sought.rule, NULL, &script);
    self->on->tally = &empty;
    lane_set_cutoff(self->on, (work_cutoff){.at = self->asked.ends});
    const finding *found = NULL;
    if (!lane_must_stop(self->on) &&
        script_read_text("session", script.bytes, script.length, &self->on->relay.limits, &read,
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
static bool seems_steady(triage *self, const session *candidate) {
    return shows_again(self, candidate, STEADY_TRIES) || !has_time_to_shrink(self);
}

static bool confirm_if_steady(triage *self, const session *candidate, reproducer *made) {
    return seems_steady(self, candidate) && confirm(self, candidate, made);
}

/* On a used relay shrinking is quick, but what earlier tries left there may fake the fault, or hide it. */
static bool shrink_and_confirm(triage *self, const session *whole, bool on_new_relay, reproducer *made) {
    if (!has_time_to_shrink(self)) {
        return false;
    }
    forget_stages(self);
    add_stage(self, whole);
    fault before = self->sought;
    session shrunk = session_copy(whole);
    self->on_new_relay = on_new_relay;
    bool confirmed = false;
    if (on_new_relay || shows_fault(self, &shrunk, false)) {
        session_shrink(&shrunk, test_candidate, self);
        confirmed = confirm_if_steady(self, &shrunk, made) ||
                    (session_widen(&shrunk) && can_be_played_out(self, &shrunk) &&
                     confirm_if_steady(self, &shrunk, made));
    }
    self->sought = before;
    session_free(&shrunk);
    return confirmed;
}

/* The last stage has failed already, and the first is the whole session. */
static bool confirm_earlier_stage(triage *self, const session *whole, reproducer *made) {
    fault first = self->sought;
    size_t tried = self->stages.count - 1;
    for (size_t part = FALLBACKS - 1; part > 0; part--) {
        size_t index = self->stages.count * part / FALLBACKS;
        if (index > 0 && index < tried) {
            tried = index;
            self->sought = self->stages.items[index].as;
            if (confirm(self, &self->stages.items[index].shown, made)) {
                return true;
            }
        }
    }
    self->sought = first;
    return confirm(self, whole, made);
}

/* `wanted` has a bit for each session, from the last one back. If those show the fault, they replace `shown`.
 */
static bool history_shows_fault(triage *self, uint32_t wanted, session *shown) {
    session whole = {0};
    for (size_t back = self->asked.count; back-- > 0;) {
        if ((wanted >> back & 1) != 0) {
            session_append(&whole, &self->asked.sessions[self->asked.count - 1 - back]);
        }
    }
    bool shows = shows_fault(self, &whole, false);
    session_free(shows ? shown : &whole);
    *shown = shows ? whole : *shown;
    return shows;
}

/* Returns the sessions that a new relay needs to show the fault, or 0. */
static uint32_t find_needed(triage *self, session *shown) {
    uint32_t all = (UINT32_C(1) << self->asked.count) - 1;
    uint32_t needed = 1;
    while (!history_shows_fault(self, needed, shown)) {
        if (needed == all) {
            return 0;
        }
        needed = needed == 1 ? 3 : all;
    }
    for (size_t back = self->asked.count; needed > 3 && back-- > 1;) {
        uint32_t fewer = needed & ~(UINT32_C(1) << back);
        needed = history_shows_fault(self, fewer, shown) ? fewer : needed;
    }
    return needed;
}

static triage_result reproduce(triage *self, session *shown, reproducer *made) {
    bool is_hurried = session_is_long(shown) && session_hurry(shown, test_candidate, self);
    if (!is_hurried && !has_time_to_play(self, shown)) {
        return TRIAGE_OUT_OF_TIME;
    }
    uint32_t needed = is_hurried ? 1 : find_needed(self, shown);
    /* Beside a long session, starting a relay costs little. */
    bool may_reuse = needed == 1 && !session_is_long(shown);
    if (needed != 0 &&
        ((may_reuse && shrink_and_confirm(self, shown, false, made)) ||
         shrink_and_confirm(self, shown, true, made) || confirm_earlier_stage(self, shown, made))) {
        return TRIAGE_CONFIRMED;
    }
    return lane_must_stop(self->on) ? TRIAGE_OUT_OF_TIME : TRIAGE_NOT_SEEN_AGAIN;
}

triage_result triage_reproduce(lane *on, triage_request asked, reproducer *made) {
    triage self = {.on = on,
                   .reference = lane_on_reference(on),
                   .asked = asked,
                   .sought = {asked.found->rule, asked.found->suspects},
                   .on_new_relay = true,
                   .began = clock_now()};
    *made = (reproducer){0};
    session shown = session_copy(&asked.sessions[asked.count - 1]);
    triage_result result = reproduce(&self, &shown, made);
    session_free(&shown);
    forget_stages(&self);
    free(self.stages.items);
    lane_set_cutoff(on, (work_cutoff){.at = asked.ends});
    lane_retire_used(on);
    lane_stop(&self.reference);
    text_free(&self.error);
    return result;
}

void reproducer_free(reproducer *made) {
    session_free(&made->shortest);
    trial_free(&made->shown);
}
