/* Walks a scenario's steps and blocks, and decides where to sync. */
#include "driver/play.h"

#include <stdlib.h>

#define TIMETABLE_SLACK COPROTO_SECOND

static bool is_block(step_kind kind) {
    return kind == STEP_TOGETHER || kind == STEP_RELAY_PAUSED || kind == STEP_REPEAT;
}

static bool settle_if_needed(play *self) {
    return !self->unsettled || self->mode.racing || play_sync(self);
}

static bool settle_in_full(play *self) {
    return self->mode.racing || (settle_if_needed(self) && play_await_silence(self));
}

/* What a client is wrongly sent has to reach it before it stops reading. */
static bool may_stop_reading(const step *first) {
    for (const step *each = first; each <= first + first->block_length; each++) {
        if (each->kind == STEP_CLOSE || each->kind == STEP_RESET || each->kind == STEP_STALL) {
            return true;
        }
    }
    return false;
}

static bool for_each_client(play *self, bool (*act)(play *, script_client *)) {
    client_list who = {0};
    bool goes_on = play_find_clients(self, &self->current->who, &who);
    for (size_t i = 0; goes_on && i < who.count; i++) {
        goes_on = act(self, who.items[i]);
    }
    free(who.items);
    return goes_on;
}

static bool for_all_clients(play *self, bool (*act)(play *, client_list *)) {
    client_list who = {0};
    bool goes_on = play_find_clients(self, &self->current->who, &who) && act(self, &who);
    free(who.items);
    return goes_on;
}

static bool await_beat(play *self, coproto_time moment, const client_list *until) {
    while (link_now(self->link) < moment && !clients_have_ended(until)) {
        if (!play_wait_once(self, moment)) {
            return false;
        }
    }
    return true;
}

static bool play_rounds(play *self, client_list *until) {
    const step *block = self->current;
    size_t count = 0;
    coproto_time beat = 0;
    if (!expression_count(&self->scope, span_of(block->count), EXPRESSION_MAX_COUNT, &count) ||
        (block->duration != NULL && !expression_duration(&self->scope, span_of(block->duration), &beat))) {
        return play_skip_for_cause(self);
    }
    self->mode.racing |= block->duration != NULL;
    self->mode.unpaced |= block->duration != NULL;
    self->mode.drops_sends |= self->mode.racing || until->count > 0;
    coproto_time next = link_now(self->link);
    for (size_t round = 1; round <= count && !clients_have_ended(until); round++) {
        self->mode.round = round;
        next += beat;
        if (!play_steps(self, block + 1, block->block_length) ||
            (round < count && !await_beat(self, next, until))) {
            return false;
        }
    }
    return true;
}

static bool play_block(play *self) {
    const step *block = self->current;
    block_mode outer = self->mode;
    step_start began = self->last_active_step;
    bool goes_on = false;
    if (block->kind == STEP_REPEAT) {
        goes_on = for_all_clients(self, play_rounds);
    } else {
        self->mode.racing = self->mode.drops_sends = true;
        if (block->kind == STEP_RELAY_PAUSED) {
            self->mode.back_to_back = true;
            link_pause_relay(self->link);
        }
        goes_on = play_steps(self, block + 1, block->block_length);
    }
    self->mode = outer;
    self->last_active_step = began;
    return goes_on;
}

static bool play_wait(play *self) {
    coproto_time duration = 0;
    if (!expression_duration(&self->scope, span_of(self->current->duration), &duration)) {
        return play_skip_for_cause(self);
    }
    self->has_waited = true;
    return play_wait_until(self, self->step_began + duration);
}

static bool play_timetable(play *self) {
    coproto_time moment = 0;
    if (!expression_duration(&self->scope, span_of(self->current->duration), &moment)) {
        return play_skip_for_cause(self);
    }
    moment += self->clock_started;
    if (self->step_began > moment + TIMETABLE_SLACK) {
        return play_skip(self, "it fell more than a second behind its timetable (line %u)",
                         self->current->line);
    }
    self->has_waited = true;
    return play_wait_until(self, moment);
}

static bool play_require(play *self) {
    const step *required = self->current;
    double left = 0;
    double right = 0;
    if (!expression_value(&self->scope, span_of(required->left), &left) ||
        !expression_value(&self->scope, span_of(required->right), &right)) {
        return play_skip_for_cause(self);
    }
    bool holds = false;
    expression_compare(left, required->comparison, right, &holds);
    if (holds) {
        return true;
    }
    return required->reason != NULL
               ? play_skip(self, "%s", required->reason)
               : play_skip(self, "it needs %s %s %s, and the values are %.15g and %.15g", required->left,
                           required->comparison, required->right, left, right);
}

static bool play_shown(play *self) {
    coproto_rule rule = self->current->rule;
    const omissions *left_out = self->settings->left_out;
    return rule_set_has(&judge_result(self->judge)->exercised, rule) ||
           (left_out != NULL && rule_set_has(&left_out->rules, rule)) ||
           play_skip(self, "the relay's behaviour gave no occasion to test %s", coproto_rule_id(rule));
}

static bool require_open(play *self, script_client *who) {
    return !who->dropped ||
           play_skip(self, "the relay closed `%s` before the traffic that matters", who->name);
}

static bool perform(play *self) {
    switch (self->current->kind) {
    case STEP_JOIN:
    case STEP_OPEN:
    case STEP_ATTEMPT:
    case STEP_DIAL:
        return play_open(self);
    case STEP_CLOSE:
    case STEP_RESET:
        return for_each_client(self, play_leave);
    case STEP_STALL:
    case STEP_RESUME:
        return for_each_client(self, play_set_reading);
    case STEP_READ_SOME:
        return for_each_client(self, play_read_some);
    case STEP_SEND:
    case STEP_SEND_PART:
    case STEP_SEND_IF_OPEN:
    case STEP_DRIP:
    case STEP_BURST:
    case STEP_SEND_MESSAGE:
        return for_each_client(self, play_send);
    case STEP_TOGETHER:
    case STEP_RELAY_PAUSED:
    case STEP_REPEAT:
        return play_block(self);
    case STEP_FREE_PLAY:
        return play_freely(self);
    case STEP_WAIT:
        return play_wait(self);
    case STEP_AWAIT_OWED:
        return play_await_owed(self);
    case STEP_START_CLOCK:
        self->clock_started = self->step_began;
        return true;
    case STEP_WAIT_UNTIL:
        return play_timetable(self);
    case STEP_SORT:
        return for_all_clients(self, play_sort);
    case STEP_STRADDLE:
        return for_all_clients(self, play_straddle);
    case STEP_KEEP_NUMBER:
        return play_keep_number(self);
    case STEP_EXPECT:
        return for_each_client(self, play_expect);
    case STEP_FORBID:
        return settle_in_full(self) && for_each_client(self, play_forbid);
    case STEP_CLOSED:
        return for_each_client(self, play_expect_closed);
    case STEP_ALIVE:
        return settle_in_full(self) && for_each_client(self, play_expect_alive);
    case STEP_STILL_OPEN:
        return for_each_client(self, require_open);
    case STEP_REQUIRE:
        return play_require(self);
    case STEP_SHOWN:
        return settle_in_full(self) && play_shown(self);
    }
    return false;
}

static bool play_action(play *self) {
    step_kind kind = self->current->kind;
    self->last_active_step =
        (step_start){.time = self->step_began, .serial = self->arrivals, .line = self->current->line};
    if (!perform(self)) {
        return false;
    }
    self->unsettled |= !is_block(kind);
    if (kind == STEP_OPEN || kind == STEP_ATTEMPT || kind == STEP_DIAL || self->mode.back_to_back) {
        return true;
    }
    return self->mode.racing ? play_wait_once(self, link_now(self->link)) : settle_if_needed(self);
}

static bool play_step(play *self, const step *next) {
    if (may_stop_reading(next) && !self->mode.racing && !play_await_silence(self)) {
        return false;
    }
    self->current = next;
    self->step_began = link_now(self->link);
    if (++self->outcome->steps - self->steps_before > STEPS_MAX_PLAYED) {
        return play_skip(self, "it plays more than %d steps", STEPS_MAX_PLAYED);
    }
    if (next->kind < STEP_WAIT) {
        return play_action(self);
    }
    self->has_waited = false;
    bool goes_on = perform(self);
    self->unsettled |= self->has_waited;
    return goes_on && (!self->has_waited || settle_if_needed(self));
}

bool play_steps(play *self, const step *steps, size_t count) {
    for (size_t i = 0; i < count; i += 1 + steps[i].block_length) {
        if (!play_step(self, &steps[i]) || self->overflowed || judge_has_failed(self->judge)) {
            return false;
        }
    }
    return true;
}
