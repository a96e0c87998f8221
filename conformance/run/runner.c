#include "run/runner.h"

#include "run/opening_cases.h"
#include "run/stand_ins.h"
#include "support/clock.h"
#include "system/program.h"

#include <math.h>
#include <stdlib.h>

/* A quick scenario mostly waits for the settle time, so the longer that is, the more run at once. */
enum { FEWEST_QUICK_LANES = 6, MOST_QUICK_LANES = 24, CASES_PER_LANE = 8, MOST_LANES = 96 };
enum { DELAYS_PER_CASE = 12 };

#define SHARE_OF_LONGEST 0.7
/* From the start of a run, which is to end within 3 minutes. */
#define TIME_FOR_EXTRAS (170 * COPROTO_SECOND)
#define DELAY_PER_LANE (COPROTO_MILLISECOND / 2)

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t runner_quick_lanes(coproto_time settle) {
    return smaller(FEWEST_QUICK_LANES + (size_t)(settle / (2 * COPROTO_MILLISECOND)), MOST_QUICK_LANES);
}

/* A relay that flushes on a tick leaves the processors idle. Each further lane shortens the waiting by less,
 * and costs a start. */
static size_t lanes_worth_starting(const lane *first, size_t cases) {
    coproto_time delay = timing_delay(first->timing);
    double waiting = (double)cases * DELAYS_PER_CASE * (double)delay;
    double start = (double)(first->start_took + 1) / (double)processor_count();
    size_t worth = smaller((size_t)sqrt(waiting / (2 * start)), (size_t)(delay / DELAY_PER_LANE));
    /* Over messages, a step may also wait 50 ms for an acknowledgement. */
    size_t usual = first->relay.limits.transport == COPROTO_MESSAGES
                       ? MOST_QUICK_LANES
                       : runner_quick_lanes(timing_settle(first->timing));
    return worth > usual ? smaller(worth, MOST_LANES) : usual;
}

/* Enough to do all the waiting well within the longest wait. With more, the work of the busy cases would all
 * fall into the first seconds, and make every relay late. */
static size_t slow_lanes(const scenario_list *scenarios) {
    double all = 0;
    double longest = 1;
    for (size_t i = 0; i < scenarios->count; i++) {
        if (case_is_slow(&scenarios->items[i])) {
            all += (double)scenarios->items[i].waiting;
            longest = fmax(longest, (double)scenarios->items[i].waiting);
        }
    }
    return smaller((size_t)ceil(all / (SHARE_OF_LONGEST * longest)), MOST_LANES);
}

/* The lanes that begin with quick cases, and those that begin with slow ones. */
typedef struct {
    size_t quick, slow;
    worker_role quick_role, slow_role;
    bool are_few; /* the slow cases would have to wait for each other */
} lane_plan;

static lane_plan plan_lanes(const run_plan *plan, case_queue *queue, const lane *first) {
    size_t quick_cases = case_queue_count_left(queue, CASES_QUICK);
    size_t slow_cases = case_queue_count_left(queue, CASES_SLOW);
    size_t slow_wanted = smaller(slow_cases, slow_lanes(queue->scenarios));
    size_t most = target_is_one_at_a_time(&plan->relay) ? 1 : plan->jobs;
    if (most != 0) {
        size_t all = smaller(most, quick_cases + slow_cases + 1);
        size_t slow = smaller(slow_cases, all / 2);
        return (lane_plan){all - slow, slow, TAKES_QUICK_FIRST, TAKES_SLOW_FIRST,
                           .are_few = all < slow_wanted};
    }
    if (plan->relay.kind == TARGET_SIMULATED) {
        /* One lane of each kind, so that every run plays the same cases on the same relay. */
        return (lane_plan){1, smaller(slow_cases, 1), TAKES_QUICK, TAKES_SLOW, .are_few = false};
    }
    size_t quick = smaller(lanes_worth_starting(first, quick_cases), 1 + quick_cases / CASES_PER_LANE);
    return (lane_plan){quick, slow_wanted, TAKES_QUICK_FIRST, TAKES_SLOW, .are_few = false};
}

/* The first worker goes on in this thread, with the relay that it has. */
static void work_in_lanes(worker *first, text *error) {
    const run_plan *plan = first->recorder->plan;
    lane_plan lanes = plan_lanes(plan, first->queue, &first->on);
    if (lanes.are_few) {
        case_queue_hold_for_stand_ins(first->queue);
    }
    /* Simulated time is free. */
    if (lanes.are_few && plan->is_whole_suite && plan->relay.kind != TARGET_SIMULATED) {
        case_queue_set_extras_apart(first->queue);
    }
    stand_in_note_spared(first->queue, first->recorder->progress);
    first->role = lanes.quick_role;
    size_t count = lanes.quick + lanes.slow - 1;
    worker *others = memory_new(count * sizeof *others);
    uv_thread_t *threads = memory_new(count * sizeof *threads);
    for (size_t i = 0; i < count; i++) {
        others[i] = (worker){.on = lane_beside(&first->on),
                             .queue = first->queue,
                             .recorder = first->recorder,
                             .role = i < lanes.slow ? lanes.slow_role : lanes.quick_role,
                             .extras_end_by = first->extras_end_by,
                             .previous = NO_CASE};
        memory_require(uv_thread_create(&threads[i], worker_work, &others[i]) == 0);
    }
    worker_work(first);
    for (size_t i = 0; i < count; i++) {
        uv_thread_join(&threads[i]);
        if (error->length == 0 && others[i].error.length > 0) {
            text_printf(error, "%s\nIf only one such relay can run at a time, use --jobs 1.",
                        others[i].error.bytes);
        }
        text_free(&others[i].error);
    }
    free(threads);
    free(others);
}

bool runner_run(const run_plan *plan, const scenario_list *scenarios, run_results *results, text *error) {
    relay_timing timing;
    breach_tally tally = {0};
    case_queue queue;
    case_recorder recorder;
    timing_init(&timing, plan->patience);
    case_queue_init(&queue, scenarios);
    case_recorder_init(&recorder, plan, scenarios, results);
    worker first = {
        .on = {.relay = plan->relay, .timing = &timing, .tally = &tally, .progress = recorder.progress},
        .queue = &queue,
        .recorder = &recorder,
        .extras_end_by = clock_now() + TIME_FOR_EXTRAS,
        .previous = NO_CASE};
    if (opening_cases_play(&first)) {
        work_in_lanes(&first, error);
    }
    lane_stop(&first.on);
    if (link_interrupted() != 0) {
        text_clear(error);
        if (!case_recorder_mark_interrupted(&recorder)) {
            text_add_string(error, "interrupted before any case had ended");
        }
    } else if (error->length == 0) {
        text_add(error, first.error.bytes, first.error.length);
    }
    text_free(&first.error);
    case_recorder_free(&recorder);
    case_queue_free(&queue);
    timing_free(&timing);
    return error->length == 0;
}
