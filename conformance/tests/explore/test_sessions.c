#include "explore/session_play.h"
#include "explore/shrink.h"
#include "generator/generator.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static char *script_of(session made) {
    text script = {0};
    session_write(&made, &script, NULL);
    session_free(&made);
    return script.bytes;
}

static void assert_script(session made, const char *wanted) {
    char *script = script_of(made);
    assert_string_equal(script, wanted);
    free(script);
}

static session session_of(const move *moves, size_t count) {
    session made = {0};
    for (size_t i = 0; i < count; i++) {
        session_add(&made, moves[i]);
    }
    return made;
}

static void a_seed_and_a_number_decide_the_session(void **state) {
    (void)state;
    coproto_limits limits = coproto_limits_standard();
    char *scripts[] = {
        script_of(session_generate(7, 3, &limits, false)), script_of(session_generate(7, 4, &limits, false)),
        script_of(session_generate(8, 3, &limits, false)), script_of(session_generate(7, 3, &limits, false))};
    assert_string_equal(scripts[0], scripts[3]);
    assert_string_not_equal(scripts[0], scripts[1]);
    assert_string_not_equal(scripts[0], scripts[2]);
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        free(scripts[i]);
    }
}

static void assert_plays_out(lane *on, uint32_t seed, uint64_t number, rule_set *exercised) {
    session made = session_generate(seed, number, &on->relay.limits, false);
    trial result;
    text error = {0};
    assert_true(session_play(on, &made, SIMULATED_TERMS, &result, &error));
    const drive_outcome *outcome = &result.outcome;
    if (outcome->skipped != NULL || outcome->findings.count > 0) {
        fail_msg("%s\n%s", outcome->skipped != NULL ? outcome->skipped : outcome->findings.items[0].message,
                 script_of(session_copy(&made)));
    }
    rule_set_merge(exercised, &outcome->exercised);
    trial_free(&result);
    session_free(&made);
}

static void sessions_pass_on_the_reference_and_keep_to_the_limits(void **state) {
    (void)state;
    static const uint32_t CAPACITIES[] = {1, 3, 16};
    rule_set exercised = {0};
    for (size_t i = 0; i < COUNT_OF(CAPACITIES); i++) {
        relay_timing timing;
        timing_init(&timing, 1);
        lane on = {.relay = {.kind = TARGET_SIMULATED, .limits = coproto_limits_standard()},
                   .timing = &timing};
        on.relay.limits.max_players = CAPACITIES[i];
        for (uint64_t number = 0; number < 250; number++) {
            assert_plays_out(&on, CAPACITIES[i], number, &exercised);
        }
        lane_stop(&on);
        timing_free(&timing);
    }
    static const coproto_rule REACHED[] = {COPROTO_SES_6, COPROTO_HST_4, COPROTO_FRM_4, COPROTO_FRM_6,
                                           COPROTO_TRN_4, COPROTO_WLD_3, COPROTO_CMB_2, COPROTO_SES_7};
    for (size_t i = 0; i < COUNT_OF(REACHED); i++) {
        assert_true(rule_set_has(&exercised, REACHED[i]));
    }
    assert_false(rule_set_has(&exercised, COPROTO_LIM_5));
    assert_false(rule_set_has(&exercised, COPROTO_LIM_10));
}

static void a_session_is_written_as_a_script(void **state) {
    (void)state;
    const move moves[] = {{.kind = MOVE_JOIN, .client = 4},
                          {.kind = MOVE_JOIN, .client = 2, .fills = true, .count = 2},
                          {.kind = MOVE_OPEN, .client = 0, .address = 1},
                          {.kind = MOVE_SEND, .client = 0, .text = " @4\xff\n", .races = true},
                          {.kind = MOVE_RESET, .client = 4}};
    assert_script(session_of(moves, COUNT_OF(moves)), "join alice bob[capacity-2]\n"
                                                      "open carol from home1\n"
                                                      "together\n"
                                                      "  carol ?> $(hex 20)$alice$(hex ff)$(hex 0a)\n"
                                                      "  alice reset\n"
                                                      "end\n");
}

static void an_appended_session_has_clients_of_its_own(void **state) {
    (void)state;
    const move moves[] = {{.kind = MOVE_JOIN}, {.kind = MOVE_SEND, .text = "[@0]"}};
    session first = session_of(moves, COUNT_OF(moves));
    session second = session_copy(&first);
    session_append(&first, &second);
    session_free(&second);
    assert_script(first, "join alice\nalice ?> [$alice]\nalice close\njoin bob\nbob ?> [$bob]\nbob close\n");
}

/* The fault: a hit with a weapon, and later a reset. */
static bool has_hit_then_reset(void *user, session *candidate) {
    (void)user;
    bool hit = false;
    for (size_t i = 0; i < candidate->moves.count; i++) {
        const move *made = &candidate->moves.items[i];
        if (hit && made->kind == MOVE_RESET) {
            return true;
        }
        hit |=
            made->text != NULL && strstr(made->text, "\"weaponFormId\"") != NULL &&
            (candidate->moves.items[i - 1].kind == MOVE_SEND_PART || strstr(made->text, "combatHit") != NULL);
    }
    return false;
}

static void shrinking_keeps_only_what_the_fault_needs(void **state) {
    (void)state;
    const move moves[] = {
        {.kind = MOVE_JOIN, .client = 0, .address = 1},
        {.kind = MOVE_CHURN, .client = 1, .count = 20},
        {.kind = MOVE_OPEN, .client = 2},
        {.kind = MOVE_SEND, .client = 2, .text = "{\"type\":\"hello\",\"protocolVersion\":2}", .races = true},
        {.kind = MOVE_SEND_PART,
         .client = 0,
         .text = "{\"type\":\"combatHit\", \"a\":[1,{\"b\":\",\"}],\"tar"},
        {.kind = MOVE_SEND,
         .client = 0,
         .text = "getPlayerId\":@2,\"sequence\":77,\"weaponFormId\":\"3C\",\"c\":0}"},
        {.kind = MOVE_JOIN, .client = 3},
        {.kind = MOVE_RESET, .client = 2},
        {.kind = MOVE_CLOSE, .client = 0}};
    session found = session_of(moves, COUNT_OF(moves));
    session_shrink(&found, has_hit_then_reset, NULL);
    assert_script(
        found,
        "join alice bob\n"
        "alice ?> {\"type\":\"combatHit\",\"targetPlayerId\":$bob,\"sequence\":1,\"weaponFormId\":\"3C\"}\n"
        "bob reset\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_and_a_number_decide_the_session),
        cmocka_unit_test(sessions_pass_on_the_reference_and_keep_to_the_limits),
        cmocka_unit_test(a_session_is_written_as_a_script),
        cmocka_unit_test(an_appended_session_has_clients_of_its_own),
        cmocka_unit_test(shrinking_keeps_only_what_the_fault_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
