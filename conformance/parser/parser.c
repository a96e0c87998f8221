#include "parser/parser.h"

#include "link/link.h"
#include "parser/cases.h"
#include "parser/inputs.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Outages take time, so the fixed inputs may run this many allowances past the end. */
enum { FIRST_BATCH = 16, LARGEST_BATCH = 2048, ALLOWANCES_OF_OVERTIME = 15 };

typedef struct {
    const parser_plan *plan;
    coproto_time ends;
    input_supply supply;
    questioner asking;
    differences found;
    uint64_t answered;
    unsigned passing_hangs; /* that did not come back */
    text batch[LARGEST_BATCH];
} parser_test;

static bool has_fixed_left(const parser_test *self) {
    return self->answered < self->supply.fixed.count;
}

static bool goes_on(const parser_test *self) {
    coproto_time overtime = has_fixed_left(self) ? ALLOWANCES_OF_OVERTIME * self->plan->allowance : 0;
    return !self->asking.is_lost && link_interrupted() == 0 && clock_now() < self->ends + overtime;
}

/* Answers that came before an outage may be out of step, so each input is asked again, alone. */
static void ask_one_by_one(parser_test *self, size_t count) {
    const parser_reply *reply = &self->asking.reply;
    outage failure = reply->failure;
    difference seen = differences_last_outage(
        &self->found, &self->batch[reply->accepted.count < count ? reply->accepted.count : count - 1]);
    bool has_recurred = false;
    size_t asked = 0;
    for (; asked < count && (goes_on(self) || !has_recurred) &&
           questioner_ask(&self->asking, &self->batch[asked], 1, self->plan->allowance);
         asked++) {
        self->answered++;
        has_recurred |= reply->failure != OUTAGE_NONE;
        if (reply->failure != OUTAGE_NONE) {
            differences_note_outage(&self->found, &self->batch[asked]);
        } else {
            differences_note_answer(&self->found, &self->batch[asked], reply->accepted.items[0]);
        }
    }
    /* One pause may be the machine's. */
    bool counts = asked == count && !has_recurred && (failure != OUTAGE_HANG || self->passing_hangs++ > 0);
    if (counts && !self->found.outages[failure].is_found) {
        self->found.outages[failure] = seen;
    } else {
        difference_free(&seen);
    }
}

static void ask_batch(parser_test *self, size_t count) {
    for (size_t i = 0; i < count; i++) {
        inputs_next(&self->supply, &self->batch[i]);
    }
    if (!questioner_ask(&self->asking, self->batch, count, self->plan->allowance)) {
        return;
    }
    if (self->asking.reply.failure != OUTAGE_NONE) {
        ask_one_by_one(self, count);
        return;
    }
    bool accepted[LARGEST_BATCH];
    memcpy(accepted, self->asking.reply.accepted.items, count * sizeof *accepted);
    for (size_t i = 0; i < count; i++) {
        differences_note_answer(&self->found, &self->batch[i], accepted[i]);
    }
    self->answered += count;
}

/* A slow parser gets small batches, so that the run ends on time. */
static void ask_until_end(parser_test *self) {
    for (size_t count = FIRST_BATCH; goes_on(self);) {
        coproto_time began = clock_now();
        ask_batch(self, count);
        bool was_quick = clock_now() - began < COPROTO_SECOND / 10;
        count = was_quick ? (count < LARGEST_BATCH ? 2 * count : count)
                          : (count > FIRST_BATCH ? count / 2 : count);
    }
    difference *nonsense = &self->found.outages[OUTAGE_NONSENSE];
    if (self->asking.is_lost && self->asking.reply.failure == OUTAGE_NONSENSE && !nonsense->is_found) {
        text greeting = questioner_greeting();
        *nonsense = differences_last_outage(&self->found, &greeting);
        nonsense->recurs = true;
    }
}

static void add_notes(const parser_test *self, run_results *results) {
    size_t fixed = self->supply.fixed.count;
    results->parsed = (parser_figures){.seed = self->plan->seed,
                                       .inputs = self->answered,
                                       .left_out = has_fixed_left(self) ? fixed - self->answered : 0};
    LIST_ADD(results->notes,
             string_printf("The parser got %" PRIu64 " inputs, %.0f a second: %" PRIu64
                           " vectors and corpus lines, and then mutations with --seed %u.",
                           self->answered, (double)self->answered / in_seconds(results->duration),
                           fixed - results->parsed.left_out, self->plan->seed));
    if (self->passing_hangs == 1) {
        LIST_ADD(results->notes,
                 string_printf("It once took more than %g s to answer, and did not when it was asked again.",
                               in_seconds(self->plan->allowance)));
    }
}

bool parser_run(const parser_plan *plan, run_results *results, text *error) {
    parser_test *self = memory_new(sizeof *self);
    coproto_time began = clock_now();
    self->plan = plan;
    self->ends = began + plan->duration;
    self->asking = (questioner){.command = plan->command, .startup = plan->startup, .error = error};
    self->found.asking = &self->asking;
    self->found.allowance = plan->allowance;
    if (inputs_init(&self->supply, plan->seed, error)) {
        ask_until_end(self);
    }
    results->duration = clock_now() - began;
    results->ending = link_interrupted() != 0 ? WAS_INTERRUPTED
                      : error->length > 0     ? MET_AN_ERROR
                                              : RAN_TO_END;
    parser_add_cases(&self->found, plan->rerun, results);
    add_notes(self, results);
    for (size_t i = 0; i < LARGEST_BATCH; i++) {
        text_free(&self->batch[i]);
    }
    differences_free(&self->found);
    questioner_free(&self->asking);
    inputs_free(&self->supply);
    free(self);
    return results->cases.count > 0 ||
           refuse(error, "%s", error->length > 0 ? "" : "interrupted before the parser had answered");
}
