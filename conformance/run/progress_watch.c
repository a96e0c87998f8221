#include "run/progress_watch.h"

#include "driver/pacing.h"
#include "run/case_queue.h"
#include "run/time_left.h"
#include "script/sequel.h"
#include "support/clock.h"
#include "support/steady_clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const void *lane;
    awaited_kind awaited;
    char *case_name;               /* the last that it played, or NULL */
    const scenario_sequel *sequel; /* of the one that it plays, or NULL */
    coproto_time since, lasts;
    coproto_time paced_since, paced_until;
} lane_state;

typedef struct {
    coproto_time began; /* of its last play, or 0 */
    bool has_ended, is_spared;
} case_state;

struct progress_watch {
    progress_display display;
    const target *relay;
    const scenario_list *scenarios;
    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t stopping;
    bool is_stopped;
    LIST(lane_state) lanes;
    case_state *cases;
    size_t done, quick_work_done;
    coproto_time opened;      /* 0 until then */
    coproto_time per_attempt; /* 0 unless connections have had to be paced */
};

static coproto_time real_waiting(const progress_watch *self, const scenario *played) {
    return self->relay->kind == TARGET_SIMULATED ? 0 : played->waiting;
}

static coproto_time time_left(const progress_watch *self, coproto_time now) {
    LIST(open_case) open = {0};
    for (size_t i = 0; i < self->scenarios->count; i++) {
        const scenario *each = &self->scenarios->items[i];
        const case_state *state = &self->cases[i];
        coproto_time waiting = real_waiting(self, each);
        coproto_time pacing = self->per_attempt * each->connections;
        bool can_be_played = !each->needs_capacity || self->relay->limits.max_players > 0;
        if (!state->has_ended && can_be_played && (!state->is_spared || state->began != 0)) {
            LIST_ADD(open, (open_case){.is_slow = case_is_slow(each),
                                       .steps = each->steps,
                                       .least = waiting > pacing ? waiting : pacing,
                                       .played = state->began != 0 ? now - state->began : 0});
        }
    }
    run_pace pace = {.elapsed = now - self->opened, .quick_work_done = self->quick_work_done};
    for (size_t i = 0; i < self->lanes.count; i++) {
        pace.lanes += self->lanes.items[i].awaited != AWAITS_NOTHING;
    }
    coproto_time left = estimate_time_left(open.items, open.count, pace);
    free(open.items);
    return left;
}

static run_progress progress_at(const progress_watch *self, coproto_time now) {
    run_progress found = {.done = self->done,
                          .total = self->scenarios->count,
                          .is_opening = self->opened == 0,
                          .left = self->opened != 0 ? time_left(self, now) : 0};
    for (size_t i = 0; i < self->lanes.count; i++) {
        const lane_state *each = &self->lanes.items[i];
        bool is_paced = now < each->paced_until;
        coproto_time since = is_paced ? each->paced_since : each->since;
        if (each->awaited != AWAITS_NOTHING && now - since >= found.lasted) {
            found.awaited = is_paced ? AWAITS_ATTEMPTS : each->awaited;
            found.case_name = each->case_name;
            found.lasted = now - since;
            found.lasts = is_paced ? each->paced_until - since : each->lasts;
            found.share = each->sequel != NULL
                              ? (played_share){each->sequel->played, each->sequel->length, true}
                              : (played_share){0};
        }
    }
    if (found.share.played > 0) {
        double rest = (double)(found.share.length - found.share.played) / (double)found.share.played;
        coproto_time left =
            (coproto_time)fmin((double)found.lasted * rest, (double)CAPTURE_MAX_SECONDS * COPROTO_SECOND);
        found.left = left > found.left ? left : found.left;
    }
    return found;
}

static void show_until_stopped(void *argument) {
    progress_watch *self = argument;
    uv_mutex_lock(&self->lock);
    for (coproto_time next = clock_now() + self->display.delay; !self->is_stopped;) {
        coproto_time left = next - clock_now();
        if (uv_cond_timedwait(&self->stopping, &self->lock, left > 0 ? (uint64_t)left : 0) == 0) {
            continue;
        }
        run_progress now = progress_at(self, clock_now());
        char *name = string_printf("%s", now.case_name != NULL ? now.case_name : "");
        now.case_name = name;
        /* A write that blocks must not hold up a lane. */
        uv_mutex_unlock(&self->lock);
        self->display.show(&now);
        free(name);
        next = clock_now() + self->display.interval;
        uv_mutex_lock(&self->lock);
    }
    uv_mutex_unlock(&self->lock);
    self->display.show(NULL);
}

progress_watch *progress_watch_start(progress_display display, const target *relay,
                                     const scenario_list *scenarios) {
    if (display.show == NULL) {
        return NULL;
    }
    progress_watch *self = memory_new(sizeof *self);
    *self = (progress_watch){.display = display,
                             .relay = relay,
                             .scenarios = scenarios,
                             .cases = memory_new(scenarios->count * sizeof *self->cases)};
    memory_require(uv_cond_init(&self->stopping) == 0);
    memory_require(uv_mutex_init(&self->lock) == 0);
    memory_require(uv_thread_create(&self->thread, show_until_stopped, self) == 0);
    return self;
}

static bool lock_if_any(progress_watch *self) {
    if (self != NULL) {
        uv_mutex_lock(&self->lock);
    }
    return self != NULL;
}

void progress_watch_stop(progress_watch *self) {
    if (!lock_if_any(self)) {
        return;
    }
    self->is_stopped = true;
    uv_cond_signal(&self->stopping);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->thread);
    for (size_t i = 0; i < self->lanes.count; i++) {
        free(self->lanes.items[i].case_name);
    }
    free(self->lanes.items);
    free(self->cases);
    uv_cond_destroy(&self->stopping);
    uv_mutex_destroy(&self->lock);
    free(self);
}

static lane_state *state_of(progress_watch *self, const void *lane) {
    for (size_t i = 0; i < self->lanes.count; i++) {
        if (self->lanes.items[i].lane == lane) {
            return &self->lanes.items[i];
        }
    }
    LIST_ADD(self->lanes, (lane_state){.lane = lane});
    return &self->lanes.items[self->lanes.count - 1];
}

static void begin_wait(lane_state *state, awaited_kind awaited, coproto_time lasts) {
    *state = (lane_state){.lane = state->lane,
                          .awaited = awaited,
                          .case_name = state->case_name,
                          .since = clock_now(),
                          .lasts = lasts};
}

static void note_wait(progress_watch *self, const void *lane, awaited_kind awaited) {
    if (lock_if_any(self)) {
        begin_wait(state_of(self, lane), awaited, 0);
        uv_mutex_unlock(&self->lock);
    }
}

void progress_note_starting(progress_watch *self, const void *lane) {
    note_wait(self, lane, AWAITS_START);
}

void progress_note_stopped(progress_watch *self, const void *lane) {
    note_wait(self, lane, AWAITS_NOTHING);
}

void progress_note_playing(progress_watch *self, const void *lane, const scenario *played) {
    if (!lock_if_any(self)) {
        return;
    }
    lane_state *state = state_of(self, lane);
    bool is_repeated = state->case_name != NULL && strcmp(state->case_name, played->name) == 0;
    begin_wait(state, is_repeated ? AWAITS_REPETITION : AWAITS_CASE, real_waiting(self, played));
    state->sequel = played->sequel;
    free(state->case_name);
    state->case_name = string_printf("%s", played->name);
    for (size_t i = 0; i < self->scenarios->count; i++) {
        if (&self->scenarios->items[i] == played) {
            self->cases[i].began = state->since;
        }
    }
    uv_mutex_unlock(&self->lock);
}

void progress_note_pacing(progress_watch *self, const void *lane, coproto_time duration) {
    if (self == NULL || self->relay->kind == TARGET_SIMULATED || !lock_if_any(self)) {
        return;
    }
    lane_state *state = state_of(self, lane);
    state->paced_since = clock_now();
    state->paced_until = state->paced_since + duration;
    state->since += duration;
    /* Any other relay is started anew, which is quicker than waiting. */
    if (self->relay->kind == TARGET_CONNECT) {
        self->per_attempt = attempt_pacer_interval(&self->relay->limits);
    }
    uv_mutex_unlock(&self->lock);
}

void progress_note_opened(progress_watch *self) {
    if (lock_if_any(self)) {
        self->opened = clock_now();
        self->quick_work_done = 0;
        uv_mutex_unlock(&self->lock);
    }
}

void progress_note_spared(progress_watch *self, size_t index, bool is_spared) {
    if (lock_if_any(self)) {
        self->cases[index].is_spared = is_spared;
        uv_mutex_unlock(&self->lock);
    }
}

void progress_note_ended(progress_watch *self, size_t index) {
    if (lock_if_any(self)) {
        case_state *state = &self->cases[index];
        state->has_ended = true;
        self->done++;
        const scenario *ended = &self->scenarios->items[index];
        self->quick_work_done += state->began != 0 && !case_is_slow(ended) ? 1 + ended->steps : 0;
        uv_mutex_unlock(&self->lock);
    }
}
