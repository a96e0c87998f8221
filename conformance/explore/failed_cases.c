#include "explore/failed_cases.h"

#include "explore/reproducer_script.h"
#include "explore/triage.h"
#include "results/by_rule.h"
#include "run/opening_cases.h"
#include "suite/generated.h"
#include "support/clock.h"
#include "support/output_file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_LANES = 3, MOST_CASES_TRIED = 3 };

#define SHRINKING_TIME (30 * COPROTO_SECOND)

typedef struct {
    occurrence at;
    unsigned variant;
} generated_failure;

/* One rule's work, which one thread does. */
typedef struct {
    LIST(generated_failure) failures; /* the quickest first */
    triage_result result;
    const generated_failure *shrunk;
    session shortest;
} task;

typedef struct {
    LIST(task) tasks;
    atomic_size_t next;
    coproto_time ends;
} workload;

typedef struct {
    lane on;
    workload *shared;
} shrinking_lane;

static bool is_generated(const case_result *played, unsigned *variant) {
    return played->is_built_in && generated_find(played->name, variant);
}

static bool is_shown_by_generated_case(const breach *broken) {
    unsigned variant = 0;
    return is_generated(broken->occurrences.items[0].in, &variant);
}

static int compare_durations(const void *a, const void *b) {
    coproto_time left = ((const generated_failure *)a)->at.in->duration;
    coproto_time right = ((const generated_failure *)b)->at.in->duration;
    return (left > right) - (left < right);
}

static task task_for(const breach *broken) {
    task made = {.result = TRIAGE_OUT_OF_TIME};
    breach shown = breach_block(broken, 0);
    for (size_t i = 0; i < shown.occurrences.count; i++) {
        generated_failure each = {.at = shown.occurrences.items[i]};
        if (!each.at.in->is_known && is_generated(each.at.in, &each.variant)) {
            LIST_ADD(made.failures, each);
        }
    }
    if (made.failures.count > 1) {
        qsort(made.failures.items, made.failures.count, sizeof *made.failures.items, compare_durations);
    }
    return made;
}

/* Causes come before effects. */
static void add_tasks(workload *all, const run_results *results, const rule_standing *standing,
                      bool of_causes) {
    for (size_t i = 0; i < standing->breaches.count; i++) {
        const breach *broken = &standing->breaches.items[i];
        bool is_cause = broken->effect_of == COPROTO_RULE_NONE;
        bool fails =
            !broken->is_known && (results->strict || coproto_rule_level(broken->rule) == COPROTO_MUST);
        if (fails && is_cause == of_causes && is_shown_by_generated_case(broken) &&
            (is_cause || is_shown_by_generated_case(rule_standing_breach(standing, broken->effect_of)))) {
            LIST_ADD(all->tasks, task_for(broken));
        }
    }
}

static void do_task(lane *on, task *work, coproto_time ends) {
    for (size_t i = 0;
         i < work->failures.count && i < MOST_CASES_TRIED && work->shrunk == NULL && clock_now() < ends;
         i++) {
        const generated_failure *tried = &work->failures.items[i];
        const char *unfit = NULL;
        session whole = generated_session(tried->variant, &on->relay.limits, &unfit);
        triage_request asked = {.sessions = &whole,
                                .count = 1,
                                .found = tried->at.found,
                                .took = tried->at.in->duration,
                                .keeps_rule = true,
                                .ends = ends};
        reproducer made;
        work->result = triage_reproduce(on, asked, &made);
        if (work->result == TRIAGE_CONFIRMED) {
            work->shrunk = tried;
            work->shortest = session_copy(&made.shortest);
        }
        reproducer_free(&made);
        session_free(&whole);
    }
}

static void do_tasks(void *argument) {
    shrinking_lane *self = argument;
    workload *all = self->shared;
    for (size_t index; (index = atomic_fetch_add(&all->next, 1)) < all->tasks.count;) {
        do_task(&self->on, &all->tasks.items[index], all->ends);
    }
    lane_stop(&self->on);
}

/* The first lane goes on with the relay that was measured. */
static void work_in_lanes(workload *all, const run_plan *plan, const lane *first) {
    size_t count = target_is_one_at_a_time(&plan->relay)         ? 1
                   : plan->jobs != 0 && plan->jobs < USUAL_LANES ? plan->jobs
                                                                 : USUAL_LANES;
    shrinking_lane lanes[USUAL_LANES];
    uv_thread_t threads[USUAL_LANES];
    for (size_t i = 0; i < count; i++) {
        lanes[i] = (shrinking_lane){i == 0 ? *first : lane_beside(first), all};
        memory_require(uv_thread_create(&threads[i], do_tasks, &lanes[i]) == 0);
    }
    for (size_t i = 0; i < count; i++) {
        uv_thread_join(&threads[i]);
    }
}

/* It has a timing and a tally of its own, so nothing of it can reach the run's verdict. */
static void work(workload *all, const run_plan *plan) {
    relay_timing timing;
    breach_tally tally = {0};
    run_results unused = {0};
    text error = {0};
    timing_init(&timing, plan->patience);
    lane first = {.relay = plan->relay, .timing = &timing, .tally = &tally, .cutoff.at = all->ends};
    if (opening_cases_measure(plan, &first, &unused, &error)) {
        work_in_lanes(all, plan, &first);
    } else {
        for (size_t i = 0; i < all->tasks.count && !lane_must_stop(&first); i++) {
            all->tasks.items[i].result = TRIAGE_NOT_SEEN_AGAIN;
        }
        lane_stop(&first);
    }
    text_free(&error);
    run_results_free(&unused);
    timing_free(&timing);
}

static char *save(const char *folder, coproto_rule rule, const text *script, run_results *results) {
    char *path = reproducer_new_path(folder, rule, "session");
    if (output_file_write_new(path, script)) {
        return path;
    }
    LIST_ADD(results->notes, string_printf("%s could not be saved: %s.", path, strerror(errno)));
    free(path);
    return NULL;
}

static void record(const task *done, const char *folder, run_results *results) {
    coproto_rule rule = done->failures.items[0].at.found->rule;
    if (done->shrunk == NULL) {
        LIST_ADD(results->notes,
                 string_printf("The breach of %s has no short script, since %s.", coproto_rule_id(rule),
                               done->result == TRIAGE_OUT_OF_TIME ? "shrinking it takes too long"
                                                                  : "it did not come back in shrinking"));
        return;
    }
    case_result *failed = &results->cases.items[done->shrunk->at.in - results->cases.items];
    text script = {0};
    reproducer_script_write(&done->shortest, rule, failed->name, &script);
    char *file = folder != NULL ? save(folder, rule, &script, results) : NULL;
    LIST_ADD(failed->scripts, (short_script){rule, script.bytes, file});
}

void failed_cases_shrink(const run_plan *plan, const char *folder, run_results *results) {
    workload all = {.ends = clock_now() + (coproto_time)((double)SHRINKING_TIME * plan->patience)};
    rule_standing standing = rule_standing_of(results);
    add_tasks(&all, results, &standing, true);
    add_tasks(&all, results, &standing, false);
    rule_standing_free(&standing);
    if (all.tasks.count > 0) {
        fprintf(stderr, "shrinking what failed, for at most %.0f s\n", in_seconds(all.ends - clock_now()));
        work(&all, plan);
    }
    for (size_t i = 0; i < all.tasks.count; i++) {
        record(&all.tasks.items[i], folder, results);
        free(all.tasks.items[i].failures.items);
        session_free(&all.tasks.items[i].shortest);
    }
    free(all.tasks.items);
}
