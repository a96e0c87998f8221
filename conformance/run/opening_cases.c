#include "run/opening_cases.h"

#include "run/address_check.h"
#include "run/calibration.h"
#include "run/pause_check.h"
#include "run/prerequisites.h"
#include "suite/select.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    calibration measured;
    bool forwards_nothing; /* so there is nothing to measure */
    unsigned types_failed; /* in a case that the run reports */
} opening;

static bool is_untestable(const lane *on, const scenario *played, const drive_outcome *outcome) {
    return strcmp(played->name, CALIBRATION_CASE) == 0 && outcome->skipped != NULL &&
           outcome->findings.count == 0 && on->relay.limits.max_players != 1 && !outcome->interrupted;
}

/* Such a case stays in the queue, where it need not wait for its turn. */
static bool shows_nothing_new(const scenario *played, const opening *so_far) {
    unsigned forwarded = so_far->measured.types_forwarded;
    return forwarded != 0 && (played->types_sent & ~forwarded) == 0;
}

static bool play_one(worker *self, const scenario *played, opening *so_far) {
    if (shows_nothing_new(played, so_far)) {
        return true;
    }
    size_t index = case_queue_take_named(self->queue, played->name);
    bool is_about_addresses = strcmp(played->name, ADDRESS_CASE) == 0;
    bool is_informative = is_about_addresses ? address_check_is_needed(&self->on)
                                             : calibration_needs(&so_far->measured, &self->on, played);
    if (index == NO_CASE && (so_far->forwards_nothing || !is_informative)) {
        return true;
    }
    trial result;
    if (!(is_about_addresses ? address_check_play : worker_try)(self, played, &result)) {
        return false;
    }
    calibration_add(&so_far->measured, &self->on, played, &result.outcome);
    const finding *must = finding_list_first_must(&result.outcome.findings);
    bool untestable = is_untestable(&self->on, played, &result.outcome);
    if (untestable) {
        text_printf(&self->error, "cannot test this relay: in %s, %s", played->name, result.outcome.skipped);
    } else if (index == NO_CASE) {
        so_far->forwards_nothing = must != NULL && result.outcome.delays.count == 0;
    } else {
        if (must != NULL) {
            /* Any other fault ends a case at once, so the cases that meet it cost no waiting. */
            if (must->overdue || result.relay != RELAY_SERVING) {
                so_far->types_failed |= played->types_sent;
            }
            skip_if_none_can_join(self, played, must);
        }
        worker_record(self, index, &result);
    }
    trial_free(&result);
    return !untestable && lane_start(&self->on, &self->error);
}

/* With no scenarios, the caller has sessions of its own to play. */
static bool may_pause(const scenario_list *scenarios) {
    bool pauses = scenarios->count == 0;
    for (size_t i = 0; i < scenarios->count; i++) {
        pauses |= scenarios->items[i].pauses_relay;
    }
    return pauses;
}

bool opening_cases_play(worker *self) {
    char *selector = "basics";
    scenario_list cases = {0};
    opening so_far = {0};
    bool testable = suite_select(&selector, 1, &self->on.relay.limits, &cases, &self->error) &&
                    lane_start(&self->on, &self->error);
    self->on.keeps_delays = true;
    for (size_t i = 0; testable && i < cases.count && link_interrupted() == 0; i++) {
        bool is_needed =
            self->queue->scenarios->count == 0 ||
            case_queue_count_left(self->queue, CASES_QUICK) + case_queue_count_left(self->queue, CASES_SLOW) >
                0;
        testable = !is_needed || play_one(self, &cases.items[i], &so_far);
    }
    self->on.keeps_delays = false;
    if (testable && may_pause(self->queue->scenarios) && so_far.types_failed == 0 &&
        link_interrupted() == 0) {
        testable = pause_check(&self->on, self->recorder->results, &self->error);
    }
    progress_note_opened(self->on.progress);
    skip_senders_of(self, so_far.types_failed & ~so_far.measured.types_forwarded);
    if (testable && !link_has_addresses(self->on.link)) {
        LIST_ADD(
            self->recorder->results->notes,
            string_printf(
                "All connections came from one source address, so they were paced to the relay's limit."));
    }
    free(so_far.measured.delays.items);
    scenario_list_free(&cases);
    return testable;
}

bool opening_cases_measure(const run_plan *plan, lane *on, run_results *results, text *error) {
    const scenario_list none = {0};
    case_queue queue;
    case_recorder recorder;
    case_queue_init(&queue, &none);
    case_recorder_init(&recorder, plan, &none, results);
    worker self = {.on = *on, .queue = &queue, .recorder = &recorder, .previous = NO_CASE};
    self.on.progress = recorder.progress;
    bool testable = opening_cases_play(&self);
    self.on.progress = NULL;
    *on = self.on;
    text_add(error, self.error.bytes, self.error.length);
    text_free(&self.error);
    case_recorder_free(&recorder);
    case_queue_free(&queue);
    return testable;
}
