#include "run/case_queue.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static scenario slow(char *name, coproto_time seconds, bool is_extra) {
    return (scenario){
        .name = name, .built_in = true, .is_extra = is_extra, .waiting = seconds * COPROTO_SECOND};
}

static void a_case_waits_for_every_scenario_that_stands_for_it(void **state) {
    (void)state;
    scenario all[] = {slow("idle", 90, false), slow("first", 70, false), slow("second", 70, false)};
    LIST_ADD(all[1].stands_for, "idle");
    LIST_ADD(all[1].stands_for, "second");
    LIST_ADD(all[2].stands_for, "idle");
    scenario_list list = {.items = all, .count = COUNT_OF(all)};
    case_queue queue;
    case_queue_init(&queue, &list);
    case_queue_hold_for_stand_ins(&queue);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        size_t next = (i + 1) % COUNT_OF(all);
        assert_true(case_queue_await_slow(&queue));
        assert_int_equal(case_queue_take(&queue, CASES_SLOW), next);
        assert_int_equal(case_queue_take(&queue, CASES_SLOW), NO_CASE);
        case_queue_end(&queue, next);
    }
    assert_false(case_queue_await_slow(&queue));
    case_queue_free(&queue);
    free(all[1].stands_for.items);
    free(all[2].stands_for.items);
}

static void the_topics_of_extra_cases_take_turns(void **state) {
    (void)state;
    scenario all[] = {slow("a/1", 3, true),  slow("a/2", 3, true), slow("a/3", 3, true),
                      slow("b/1", 20, true), slow("b/2", 5, true), slow("c/1", 4, false)};
    scenario_list list = {.items = all, .count = COUNT_OF(all)};
    case_queue queue;
    case_queue_init(&queue, &list);
    case_queue_set_extras_apart(&queue);
    assert_int_equal(case_queue_count_left(&queue, CASES_SLOW), 1);
    static const size_t ORDER[] = {0, 4, 1, 2, 3, NO_CASE};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++) {
        assert_int_equal(case_queue_take(&queue, CASES_EXTRA), ORDER[i]);
    }
    case_queue_free(&queue);
}

/* A pass in its place must say something about each rule of the case. */
static void a_stand_in_names_real_cases_and_has_their_rules(void **state) {
    (void)state;
    coproto_limits limits = coproto_limits_standard();
    scenario_list all = {0};
    text error = {0};
    assert_true(script_read_built_in(&limits, &all, &error));
    size_t named = 0;
    size_t found = 0;
    for (const scenario *stand_in = all.items; stand_in < all.items + all.count; stand_in++) {
        named += stand_in->stands_for.count;
        for (const scenario *each = all.items; each < all.items + all.count; each++) {
            if (scenario_stands_for(stand_in, each)) {
                found++;
                FOR_EACH_RULE(rule) {
                    assert_true(!rule_set_has(&each->rules, rule) || rule_set_has(&stand_in->rules, rule));
                }
            }
        }
    }
    assert_true(named > 0);
    assert_int_equal(found, named);
    scenario_list_free(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_waits_for_every_scenario_that_stands_for_it),
        cmocka_unit_test(the_topics_of_extra_cases_take_turns),
        cmocka_unit_test(a_stand_in_names_real_cases_and_has_their_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
