#include "run/worker.h"

#include "run/confirming.h"
#include "run/stand_ins.h"
#include "support/clock.h"

enum { MOST_OUTAGES = 25 };

void worker_skip(worker *self, case_filter *picks, const void *detail, const char *reason) {
    for (size_t index; (index = case_queue_take_picked(self->queue, picks, detail)) != NO_CASE;) {
        case_recorder_skip(self->recorder, index, reason);
    }
}

static void give_up_after_outage(worker *self) {
    if (!lane_can_restart(&self->on)) {
        worker_skip(self, NULL, NULL, "the relay had stopped serving");
    } else if (++self->on.tally->outages >= MOST_OUTAGES) {
        worker_skip(self, NULL, NULL, "the relay had stopped serving too often");
    }
}

bool worker_try(worker *self, const scenario *played, trial *result) {
    bool started = confirm_scenario(&self->on, played, result, &self->error);
    if (started && result->was_out_before && self->previous != NO_CASE && lane_can_restart(&self->on)) {
        case_recorder_amend(self->recorder, self->previous, result);
        give_up_after_outage(self);
        trial_free(result);
        started = confirm_scenario(&self->on, played, result, &self->error);
    }
    if (started && result->relay != RELAY_SERVING) {
        give_up_after_outage(self);
    }
    return started;
}

void worker_record(worker *self, size_t index, trial *result) {
    if (result->outcome.record.events.count > 0) {
        self->previous = result->relay != RELAY_SERVING ? NO_CASE : index;
    }
    case_recorder_add(self->recorder, index, result);
}

/* Skips those that would end too late. */
static size_t next_extra(worker *self) {
    for (size_t index; (index = case_queue_take(self->queue, CASES_EXTRA)) != NO_CASE;) {
        /* Its steps take time too. */
        coproto_time needs = self->queue->scenarios->items[index].waiting * 9 / 8 + COPROTO_SECOND;
        if (clock_now() + needs <= self->extras_end_by) {
            return index;
        }
        case_recorder_leave_out(self->recorder, index,
                                "too few relays to play it within 3 minutes; select it, or use --launch "
                                "without --jobs");
        case_queue_end(self->queue, index);
    }
    return NO_CASE;
}

static size_t next_case(worker *self) {
    bool is_quick_first = self->role == TAKES_QUICK || self->role == TAKES_QUICK_FIRST;
    size_t index = case_queue_take(self->queue, is_quick_first ? CASES_QUICK : CASES_SLOW);
    if (self->role == TAKES_QUICK || self->role == TAKES_SLOW) {
        return index;
    }
    if (index == NO_CASE) {
        index = case_queue_take(self->queue, is_quick_first ? CASES_SLOW : CASES_QUICK);
    }
    if (index == NO_CASE) {
        index = next_extra(self);
    }
    while (index == NO_CASE && case_queue_await_slow(self->queue) && link_interrupted() == 0) {
        index = case_queue_take(self->queue, CASES_SLOW);
    }
    return index;
}

/* A relay can go down as the last clients of a scenario leave. */
static void check_and_stop(worker *self) {
    trial result = {0};
    if (self->on.link != NULL && self->previous != NO_CASE && self->on.has_answered &&
        link_interrupted() == 0 && confirm_outage(&self->on, &result)) {
        case_recorder_amend(self->recorder, self->previous, &result);
    }
    trial_free(&result);
    lane_stop(&self->on);
    self->previous = NO_CASE;
}

void worker_work(void *argument) {
    worker *self = argument;
    for (size_t index; link_interrupted() == 0 && (index = next_case(self)) != NO_CASE;) {
        const scenario *played = &self->queue->scenarios->items[index];
        if (played->wants_fresh_relay && lane_can_restart(&self->on) && !self->on.fresh) {
            check_and_stop(self);
        }
        trial result;
        if (!worker_try(self, played, &result)) {
            worker_skip(self, NULL, NULL, "the relay could not be started");
            case_queue_end(self->queue, index);
            break;
        }
        worker_record(self, index, &result);
        trial_free(&result);
        stand_in_end_case(&self->on, self->queue, self->recorder, index);
        timing_ease_settle(self->on.timing);
    }
    check_and_stop(self);
}
