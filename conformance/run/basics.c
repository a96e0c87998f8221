#include "run/basics.h"

#include <stdlib.h>
#include <string.h>

#define ADDRESSES "basics/0-addresses"
#define HANDSHAKE "basics/1-handshake"
#define TRANSFORM "basics/2-transform/in-full"

typedef struct {
    LIST(coproto_time) delays;
    bool hopeless;          /* nothing is forwarded, so there is nothing to measure */
    const scenario *failed; /* the first case of the current file that did */
    unsigned types_measured, types_forwarded;
    unsigned types_failed; /* in a case that the run reports */
} measurement;

static bool is_built_in(const scenario *candidate, const void *unused) {
    (void)unused;
    return candidate->built_in;
}

static bool sends_type(const scenario *candidate, const void *type_bits) {
    return candidate->built_in && (candidate->types_sent & *(const unsigned *)type_bits) != 0;
}

static const finding *broken_must(const trial *result) {
    return finding_list_first_must(&result->outcome.findings);
}

static void add_note(worker *self, const char *note) {
    LIST_ADD(self->recorder->results->notes, memory_copy(note, strlen(note)));
}

static bool was_refused(const trial *result) {
    const finding *must = broken_must(result);
    return must != NULL && !must->overdue && rule_set_has(&must->suspects, COPROTO_SES_1) &&
           transcript_has(&result->outcome.record, EVENT_RELAY_CLOSE);
}

/* Behind a port mapping or a proxy, the relay sees one address, however many the runner uses. From outside
 * that looks just like a limit that ignores addresses. */
static bool fall_back_to_one_address(worker *self) {
    const coproto_limits *limits = &self->on.relay.limits;
    add_note(self,
             "The relay refused connections from different addresses, as it would behind a port mapping. "
             "If it is not behind one, it breaks LIM-9.");
    lane_pause(&self->on, limits->attempt_window + JUDGE_DEADLINE);
    lane_stop(&self->on);
    self->on.relay.one_address = true;
    ledger *shared = self->on.shared;
    shared->confirmed = shared->broken_plain = shared->plain_peers = (rule_set){0};
    return lane_start(&self->on, &self->error);
}

static void spare_the_rest(worker *self, const scenario *played, const trial *result) {
    const finding *must = broken_must(result);
    char *reason = string_printf("%s failed", played->name);
    bool is_first_contact = strcmp(played->name, ADDRESSES) == 0 || strcmp(played->name, HANDSHAKE) == 0;
    if (must != NULL && must->rule == COPROTO_LIM_9) {
        worker_skip(
            self, is_built_in, NULL,
            "the relay counts all addresses as one; if it is behind a port mapping, use --one-address");
    } else if (must != NULL && is_first_contact &&
               (rule_set_has(&must->suspects, COPROTO_SES_1) ||
                coproto_rule_has(must->rule, COPROTO_NEEDED_TO_JOIN))) {
        worker_skip(self, is_built_in, NULL, reason);
    }
    free(reason);
}

/* The cases of one file build on each other, so once one has failed, the rest show no more than it did. */
static scenario in_light_of(const scenario *failed, const scenario *next) {
    scenario seen = *next;
    if (failed != NULL && strcmp(failed->file, next->file) == 0) {
        seen.rules = failed->rules;
        seen.first_rule = failed->first_rule;
    }
    return seen;
}

/* Without a second address it is skipped. With --connect, a refusal means that there is none after all. */
static bool play_addresses(worker *self, const scenario *played, trial *result) {
    if (link_has_addresses(self->on.link)) {
        if (!worker_try(self, played, true, result)) {
            return false;
        }
        if (self->on.relay.kind != TARGET_CONNECT || !was_refused(result)) {
            return true;
        }
        trial_free(result);
        if (!fall_back_to_one_address(self)) {
            return false;
        }
    }
    result->outcome.skipped = string_printf("it needs a second source address");
    return true;
}

/* Whether the run learns something from the scenario, even if it is not selected. */
static bool is_informative(const worker *self, const scenario *played, const measurement *measured) {
    bool has_addresses = link_has_addresses(self->on.link);
    if (strcmp(played->name, ADDRESSES) == 0) {
        return has_addresses && self->on.relay.kind == TARGET_CONNECT;
    }
    return strcmp(played->name, TRANSFORM) == 0 ||
           (has_addresses && (played->types_sent & ~measured->types_measured) != 0);
}

static void take_measure(worker *self, const scenario *played, const drive_outcome *outcome,
                         measurement *measured) {
    for (size_t i = 0; i < outcome->delays.count; i++) {
        LIST_ADD(measured->delays, outcome->delays.items[i]);
    }
    measured->types_measured |= played->types_sent;
    measured->types_forwarded |= outcome->types_forwarded;
    ledger_calibrate(self->on.shared, measured->delays.items, measured->delays.count);
}

static bool play_one(worker *self, const scenario *played, measurement *measured) {
    size_t index = case_queue_take_named(self->queue, played->name);
    if (index == NO_CASE && (measured->hopeless || !is_informative(self, played, measured))) {
        return true;
    }
    trial result = {0};
    scenario seen = in_light_of(measured->failed, played);
    if (!(strcmp(played->name, ADDRESSES) == 0 ? play_addresses(self, &seen, &result)
                                               : worker_try(self, &seen, true, &result))) {
        return false;
    }
    if (broken_must(&result) != NULL && seen.first_rule == played->first_rule) {
        measured->failed = played;
    }
    take_measure(self, played, &result.outcome, measured);
    bool untestable = strcmp(played->name, TRANSFORM) == 0 && result.outcome.skipped != NULL &&
                      result.outcome.findings.count == 0 && self->on.relay.limits.max_players != 1 &&
                      !result.outcome.interrupted;
    if (untestable) {
        text_printf(&self->error, "cannot test this relay: in %s, %s", played->name, result.outcome.skipped);
    } else if (index != NO_CASE) {
        measured->types_failed |= broken_must(&result) != NULL ? played->types_sent : 0;
        spare_the_rest(self, played, &result);
        worker_record(self, index, &result);
    } else {
        measured->hopeless = broken_must(&result) != NULL && result.outcome.delays.count == 0;
    }
    trial_free(&result);
    return !untestable && lane_start(&self->on, &self->error);
}

bool basics_play(worker *self) {
    char *selector = "basics";
    scenario_list basics = {0};
    measurement measured = {0};
    bool testable = script_select(&selector, 1, &self->on.relay.limits, &basics, &self->error) &&
                    lane_start(&self->on, &self->error);
    for (size_t i = 0; testable && i < basics.count && link_interrupted() == 0; i++) {
        bool is_needed =
            self->queue->scenarios->count == 0 ||
            case_queue_count_left(self->queue, false) + case_queue_count_left(self->queue, true) > 0;
        testable = !is_needed || play_one(self, &basics.items[i], &measured);
    }
    unsigned never_forwarded = measured.types_failed & ~measured.types_forwarded;
    if (never_forwarded != 0) {
        worker_skip(self, sends_type, &never_forwarded,
                    "the basic scenarios got no packet of a type that it needs");
    }
    if (testable && !link_has_addresses(self->on.link)) {
        add_note(self,
                 "All connections came from one source address, so they were paced to the relay's limit.");
    }
    free(measured.delays.items);
    scenario_list_free(&basics);
    return testable;
}

bool basics_measure(lane *on, run_results *results, text *error) {
    const run_plan plan = {0};
    const scenario_list none = {0};
    case_queue queue;
    case_recorder recorder;
    case_queue_init(&queue, &none);
    case_recorder_init(&recorder, &plan, &none, results);
    worker self = {.on = *on, .queue = &queue, .recorder = &recorder, .previous = NO_CASE};
    bool testable = basics_play(&self);
    *on = self.on;
    text_add(error, self.error.bytes, self.error.length);
    text_free(&self.error);
    case_recorder_free(&recorder);
    case_queue_free(&queue);
    return testable;
}
