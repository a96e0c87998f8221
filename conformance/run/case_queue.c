#include "run/case_queue.h"

#include <stdlib.h>
#include <string.h>

/* Roughly, so that the many short cases keep their order. */
static coproto_time length_of(const scenario *played) {
    enum { FEW_STEPS = 16 };
    return played->waiting + (coproto_time)(played->steps / FEW_STEPS) * COPROTO_MILLISECOND;
}

void case_queue_init(case_queue *queue, const scenario_list *scenarios) {
    *queue =
        (case_queue){.scenarios = scenarios, .cases = memory_new(scenarios->count * sizeof *queue->cases)};
    for (size_t i = 0; i < scenarios->count; i++) {
        /* The longest first, so that they end along with the rest. */
        const scenario *each = &scenarios->items[i];
        queue->cases[i] =
            (queued_case){.class = case_is_slow(each) ? CASES_SLOW : CASES_QUICK, .rank = -length_of(each)};
    }
    memory_require(uv_mutex_init(&queue->lock) == 0);
    memory_require(uv_cond_init(&queue->released) == 0);
}

void case_queue_free(case_queue *queue) {
    free(queue->cases);
    uv_cond_destroy(&queue->released);
    uv_mutex_destroy(&queue->lock);
}

void case_queue_hold_for_stand_ins(case_queue *queue) {
    const scenario_list *all = queue->scenarios;
    for (size_t stand_in = 0; stand_in < all->count; stand_in++) {
        for (size_t i = 0; queue->cases[stand_in].state == CASE_LEFT && i < all->count; i++) {
            queue->cases[i].holds += scenario_stands_for(&all->items[stand_in], &all->items[i]);
        }
    }
}

static bool have_one_topic(const scenario *one, const scenario *other) {
    return strncmp(one->name, other->name, strcspn(one->name, "/") + 1) == 0;
}

void case_queue_set_extras_apart(case_queue *queue) {
    const scenario *all = queue->scenarios->items;
    for (size_t i = 0; i < queue->scenarios->count; i++) {
        if (!all[i].is_extra || queue->cases[i].class != CASES_SLOW) {
            continue;
        }
        /* Its rank is the time that its topic has had by its end. */
        queue->cases[i].class = CASES_EXTRA;
        queue->cases[i].rank = 0;
        for (size_t k = 0; k < queue->scenarios->count; k++) {
            bool is_no_later =
                all[k].waiting < all[i].waiting || (all[k].waiting == all[i].waiting && k <= i);
            if (all[k].is_extra && is_no_later && have_one_topic(&all[i], &all[k])) {
                queue->cases[i].rank += all[k].waiting;
            }
        }
    }
}

static bool is_left(const case_queue *queue, size_t index, case_class class) {
    return queue->cases[index].state == CASE_LEFT && queue->cases[index].class == class;
}

static size_t next_of(const case_queue *queue, case_class class) {
    size_t chosen = NO_CASE;
    for (size_t i = 0; i < queue->scenarios->count; i++) {
        if (is_left(queue, i, class) && queue->cases[i].holds == 0 &&
            (chosen == NO_CASE || queue->cases[i].rank < queue->cases[chosen].rank)) {
            chosen = i;
        }
    }
    return chosen;
}

static size_t count_left(const case_queue *queue, case_class class) {
    size_t count = 0;
    for (size_t i = 0; i < queue->scenarios->count; i++) {
        count += is_left(queue, i, class);
    }
    return count;
}

static void mark_ended(case_queue *queue, size_t index) {
    const scenario *all = queue->scenarios->items;
    queue->cases[index].state = CASE_ENDED;
    for (size_t i = 0; all[index].stands_for.count > 0 && i < queue->scenarios->count; i++) {
        queue->cases[i].holds -= queue->cases[i].holds > 0 && scenario_stands_for(&all[index], &all[i]);
    }
    uv_cond_broadcast(&queue->released);
}

size_t case_queue_take(case_queue *queue, case_class class) {
    uv_mutex_lock(&queue->lock);
    size_t chosen = next_of(queue, class);
    if (chosen != NO_CASE) {
        queue->cases[chosen].state = CASE_IN_PLAY;
    }
    uv_mutex_unlock(&queue->lock);
    return chosen;
}

size_t case_queue_take_picked(case_queue *queue, case_filter *picks, const void *detail) {
    size_t chosen = NO_CASE;
    uv_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->scenarios->count && chosen == NO_CASE; i++) {
        if (queue->cases[i].state == CASE_LEFT &&
            (picks == NULL || picks(&queue->scenarios->items[i], detail))) {
            mark_ended(queue, i);
            chosen = i;
        }
    }
    uv_mutex_unlock(&queue->lock);
    return chosen;
}

static bool is_named(const scenario *candidate, const void *name) {
    return candidate->built_in && strcmp(candidate->name, name) == 0;
}

size_t case_queue_take_named(case_queue *queue, const char *name) {
    return case_queue_take_picked(queue, is_named, name);
}

void case_queue_end(case_queue *queue, size_t index) {
    uv_mutex_lock(&queue->lock);
    mark_ended(queue, index);
    uv_mutex_unlock(&queue->lock);
}

bool case_queue_is_held(case_queue *queue, size_t index) {
    uv_mutex_lock(&queue->lock);
    bool is_held = queue->cases[index].state == CASE_LEFT && queue->cases[index].holds > 0;
    uv_mutex_unlock(&queue->lock);
    return is_held;
}

bool case_queue_may_spare(case_queue *queue, size_t index) {
    return case_queue_is_held(queue, index) || queue->cases[index].class == CASES_EXTRA;
}

bool case_queue_await_slow(case_queue *queue) {
    uv_mutex_lock(&queue->lock);
    while (count_left(queue, CASES_SLOW) > 0 && next_of(queue, CASES_SLOW) == NO_CASE) {
        uv_cond_wait(&queue->released, &queue->lock);
    }
    bool is_any_left = count_left(queue, CASES_SLOW) > 0;
    uv_mutex_unlock(&queue->lock);
    return is_any_left;
}

size_t case_queue_count_left(case_queue *queue, case_class class) {
    uv_mutex_lock(&queue->lock);
    size_t count = count_left(queue, class);
    uv_mutex_unlock(&queue->lock);
    return count;
}
