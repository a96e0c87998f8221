/* The steps that open and close connections. */
#include "driver/play.h"

static bool pace_attempt(play *self) {
    attempt_pacer *pacer = self->settings->pacer;
    if (pacer == NULL) {
        return true;
    }
    /* Labelled connections are there to test the limit. */
    size_t wanted = self->current->label == 0 ? 1 : 0;
    coproto_time free_at = attempt_pacer_announce(self->settings, wanted, link_now(self->link));
    if (free_at > link_now(self->link) && !play_wait_until(self, free_at)) {
        return false;
    }
    LIST_ADD(pacer->attempts, link_now(self->link));
    return true;
}

bool play_dial(play *self, size_t slot) {
    if (self->clients.count - self->retired == PLAY_MAX_CLIENTS) {
        return play_skip(self, "it opens more than %d connections", PLAY_MAX_CLIENTS);
    }
    if (!pace_attempt(self)) {
        return false;
    }
    size_t label = self->current->label;
    uint32_t address = label > 0 ? self->addresses[label - 1] : link_new_address(self->link);
    play_add_client(self, slot);
    (self->current->small_buffer ? link_open_small : link_open)(self->link, address);
    return true;
}

/* Waits until the flag is set, the connection ends, or the time is up. */
static bool await_flag(play *self, const script_client *who, const bool *flag, coproto_time allowance) {
    coproto_time until = link_now(self->link) + allowance;
    while (!*flag && !who->ended && !who->stalled && link_now(self->link) < until) {
        if (!play_wait_once(self, until)) {
            return false;
        }
    }
    return true;
}

static bool await_greeting(play *self, const script_client *who, coproto_type type) {
    const bool *has_come = type == COPROTO_WELCOME ? &who->welcomed : &who->ready;
    if (!await_flag(self, who, has_come, self->settings->judging.deadline)) {
        return false;
    }
    bool is_refused = self->current->kind == STEP_ATTEMPT && who->ended;
    return *has_come || is_refused ||
           play_fall_short(self, &(shortfall){.who = who, .seen = SYMPTOM_NO_NOTICE, .type = type});
}

static bool open_slot(play *self, size_t slot, bool is_new) {
    step_kind kind = self->current->kind;
    if (is_new && !play_dial(self, slot)) {
        return false;
    }
    script_client *who = self->slots[slot];
    if (who == NULL) {
        return play_skip(self, "line %u of its script uses a client that never connected",
                         self->current->line);
    }
    if (kind != STEP_DIAL && !await_greeting(self, who, COPROTO_WELCOME)) {
        return false;
    }
    return kind != STEP_JOIN ||
           (play_send_hello(self, who) && await_greeting(self, who, COPROTO_SESSION_READY));
}

bool play_open(play *self) {
    const range_list *ranges = &self->current->who;
    for (size_t i = 0; i < ranges->count; i++) {
        const client_range *range = &ranges->items[i];
        for (size_t slot = range->first; slot < range->first + range->count; slot++) {
            if (!open_slot(self, slot, range->is_new)) {
                return false;
            }
        }
    }
    return true;
}

bool play_leave(play *self, script_client *who) {
    if (who->left || who->ended) {
        return true;
    }
    bool reset = self->current->kind == STEP_RESET;
    who->left = true;
    who->ended = reset;
    link_close(self->link, who->connection, reset);
    return self->mode.racing || await_flag(self, who, &who->ended, play_close_allowance(self));
}

bool play_set_reading(play *self, script_client *who) {
    bool stalled = self->current->kind == STEP_STALL;
    bool is_left_out = stalled && omissions_drop_stall(self->settings->left_out, self->current->line);
    if (who->stalled != stalled && !is_left_out) {
        who->stalled = stalled;
        link_set_reading(self->link, who->connection, !stalled);
    }
    return true;
}

bool play_read_some(play *self, script_client *who) {
    size_t bytes = 0;
    if (!expression_count(&self->scope, span_of(self->current->count), EXPRESSION_MAX_COUNT, &bytes)) {
        return play_skip_for_cause(self);
    }
    link_read_some(self->link, who->connection, bytes);
    return true;
}
