#include "explore/explorer.h"

#include "explore/finds.h"
#include "explore/session_play.h"
#include "run/evidence.h"
#include "run/opening_cases.h"
#include "run/probing.h"
#include "run/runner.h"
#include "support/clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    HISTORY_LENGTH = 12,
    REFERENCE_LANES = 16,    /* they need no process each */
    LANES_DURING_TRIAGE = 2, /* so that shrinking has the processor */
    PLAYS_PER_TRIAGE = 10,   /* of the session, beyond USUAL_TRIAGE */
    USE_PER_START = 4        /* a relay is kept that many times as long as it took to start */
};

#define USUAL_TRIAGE (40 * COPROTO_SECOND)

typedef struct {
    lane on;
    finds *shared;
    size_t index;
    atomic_size_t *running;
    session history[HISTORY_LENGTH]; /* on this relay */
    size_t history_count;
    coproto_time start_took, started;
    bool is_suspect; /* it has broken a MUST, which may have spoilt its state */
    text error;
} explorer;

static void forget_history(explorer *self) {
    while (self->history_count > 0) {
        session_free(&self->history[--self->history_count]);
    }
}

static void remember(explorer *self, session played) {
    if (self->history_count == HISTORY_LENGTH) {
        session_free(&self->history[0]);
        memmove(self->history, self->history + 1, --self->history_count * sizeof played);
    }
    self->history[self->history_count++] = played;
}

static bool start_relay(explorer *self, bool wants_new) {
    bool is_affordable = clock_now() - self->started > USE_PER_START * self->start_took;
    if (wants_new && is_affordable) {
        lane_retire_used(&self->on);
    }
    if (self->on.link != NULL) {
        return true;
    }
    forget_history(self);
    self->is_suspect &= !lane_can_restart(&self->on);
    coproto_time before = clock_now();
    bool started = lane_start(&self->on, &self->error);
    self->started = clock_now();
    self->start_took = self->started - before;
    return started;
}

static void follow_up(explorer *self, trial *first, const finding *found, sighting seen) {
    const session *last = &self->history[self->history_count - 1];
    bool is_out = first->relay != RELAY_SERVING;
    if (is_out && !lane_can_restart(&self->on)) {
        if (first->relay == RELAY_SILENT && relay_probe_longer(&self->on) == RELAY_PAUSED) {
            relay_recover(&self->on);
            return;
        }
        const session *culprit = first->was_out_before && self->history_count > 1 ? last - 1 : last;
        finds_add_unreproduced(self->shared, first, found, culprit, seen);
        finds_stop(self->shared, NULL);
        return;
    }
    bool is_proven = evidence_proves(first, found->rule, self->on.timing);
    /* Most of what rests on the settle time is a busy machine's doing, and not worth a long search. */
    size_t reach =
        lane_can_restart(&self->on) && (is_proven || is_out || !seen.is_first) ? self->history_count : 1;
    coproto_time enough = clock_now() + USUAL_TRIAGE + PLAYS_PER_TRIAGE * first->duration;
    triage_request asked = {.sessions = last + 1 - reach,
                            .count = reach,
                            .found = found,
                            .took = first->duration,
                            .ends = enough < self->shared->ends ? enough : self->shared->ends};
    bool counts_alone = is_proven && (!self->is_suspect || is_out);
    reproducer made;
    triage_result result = triage_reproduce(&self->on, asked, &made);
    if (result == TRIAGE_CONFIRMED) {
        breach_tally_confirm(self->on.tally, &made.shown.outcome.findings);
        finds_add_reproducer(self->shared, &made, seen);
    } else if (counts_alone && link_interrupted() == 0) {
        finds_add_unreproduced(self->shared, first, found, result == TRIAGE_OUT_OF_TIME ? last : NULL, seen);
    } else if (result == TRIAGE_OUT_OF_TIME) {
        bool was_long_awaited =
            found->overdue && !first->late && first->judging.deadline >= timing_deadline(self->on.timing);
        finds_note_unsettled(self->shared, found, is_proven || is_out || was_long_awaited);
    } else if (!is_proven) {
        timing_lengthen_settle(self->on.timing);
    }
    reproducer_free(&made);
}

static void look_into(explorer *self, session_id id, trial *result) {
    finds_count(self->shared, id, &result->outcome);
    if (result->relay == RELAY_SERVING &&
        rule_set_has_trait(&result->outcome.exercised, COPROTO_TEST_LEAVES_BACKLOG)) {
        relay_recover(&self->on);
    }
    sighting seen = {.in = id};
    const finding *found = finds_claim(self->shared, &result->outcome.findings, &seen);
    if (found != NULL) {
        follow_up(self, result, found, seen);
        finds_release(self->shared, found->rule);
    }
    self->is_suspect |= finding_list_first_must(&result->outcome.findings) != NULL;
}

static bool explore_once(explorer *self) {
    session_id id;
    session drawn = finds_next_session(self->shared, &self->on.relay, &id);
    coproto_time before = clock_now();
    /* However long the relay took to start, it gets one. */
    bool is_first = id.series == RANDOM_SERIES && id.number == 0;
    lane_set_cutoff(&self->on, (work_cutoff){is_first ? 0 : self->shared->ends, &self->shared->is_stopped});
    /* A long session is too costly to play again as another one's history. */
    bool follows_long = self->history_count > 0 && session_is_long(&self->history[self->history_count - 1]);
    bool started = start_relay(self, drawn.wants_fresh_relay || follows_long || self->is_suspect);
    remember(self, drawn);
    play_terms terms = {.settle = timing_settle(self->on.timing),
                        .deadline = id.series == RANDOM_SERIES ? lane_first_deadline(&self->on)
                                                               : timing_deadline(self->on.timing)};
    trial result = {0};
    started = started && session_play(&self->on, &drawn, COPROTO_RULE_NONE, terms, &result, &self->error);
    finds_end_session(self->shared, id, &drawn, clock_now() - before);
    if (started && link_interrupted() == 0 &&
        (!result.outcome.interrupted || result.outcome.findings.count > 0)) {
        look_into(self, id, &result);
    }
    trial_free(&result);
    return started;
}

static void explore(void *argument) {
    explorer *self = argument;
    while (finds_goes_on(self->shared)) {
        if (self->index >= LANES_DURING_TRIAGE && finds_has_triage(self->shared)) {
            clock_pause(WAIT_SLICE);
        } else if (!explore_once(self) && !lane_must_stop(&self->on)) {
            text_add_string(&self->error, self->index > 0
                                              ? "\nIf only one such relay can run at a time, use --jobs 1."
                                              : "");
            finds_stop(self->shared, self->error.bytes);
        }
    }
    forget_history(self);
    lane_stop(&self->on);
    text_free(&self->error);
    atomic_fetch_sub(self->running, 1);
}

static void watch(finds *shared, atomic_size_t *running) {
    coproto_time interval = shared->plan->progress_interval;
    for (coproto_time next = clock_now() + interval; atomic_load(running) > 0; clock_pause(WAIT_SLICE)) {
        if (clock_now() >= next) {
            finds_show_progress(shared);
            next += interval;
        }
    }
    shared->plan->progress(NULL);
}

/* The first lane goes on with the relay that was measured. */
static void explore_in_lanes(finds *shared, lane *first) {
    const run_plan *plan = &shared->plan->run;
    size_t count = first->relay.kind == TARGET_REFERENCE ? REFERENCE_LANES
                                                         : runner_quick_lanes(timing_settle(first->timing));
    count = plan->jobs != 0 ? plan->jobs : count;
    count = target_is_one_at_a_time(&first->relay) ? 1 : count;
    shared->supply.lanes = count;
    atomic_size_t running = count;
    explorer *explorers = memory_new(count * sizeof *explorers);
    uv_thread_t *threads = memory_new(count * sizeof *threads);
    first->relay.one_address |= first->link != NULL && !link_has_addresses(first->link);
    lane other = lane_beside(first);
    for (size_t i = 0; i < count; i++) {
        explorers[i] =
            (explorer){.on = i == 0 ? *first : other, .shared = shared, .index = i, .running = &running};
        memory_require(uv_thread_create(&threads[i], explore, &explorers[i]) == 0);
    }
    watch(shared, &running);
    for (size_t i = 0; i < count; i++) {
        uv_thread_join(&threads[i]);
    }
    free(threads);
    free(explorers);
}

bool explorer_run(const explore_plan *plan, run_results *results, text *error) {
    relay_timing timing;
    breach_tally tally = {0};
    finds shared;
    timing_init(&timing, plan->run.patience);
    finds_init(&shared, plan, results);
    lane first = {.relay = plan->run.relay, .timing = &timing, .tally = &tally};
    if (opening_cases_measure(&plan->run, &first, results, error)) {
        explore_in_lanes(&shared, &first);
    } else {
        lane_stop(&first);
    }
    timing_free(&timing);
    return finds_finish(&shared, error);
}
