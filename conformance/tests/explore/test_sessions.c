#include "explore/played_part.h"
#include "explore/session_play.h"
#include "explore/shrink.h"
#include "explore/supply.h"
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
    assert_true(session_play(on, &made, COPROTO_RULE_NONE, SIMULATED_TERMS, &result, &error));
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
static shrink_answer has_hit_then_reset(void *user, session *candidate) {
    (void)user;
    bool hit = false;
    for (size_t i = 0; i < candidate->moves.count; i++) {
        const move *made = &candidate->moves.items[i];
        if (hit && made->kind == MOVE_RESET) {
            return FAULT_SHOWS;
        }
        hit |=
            made->text != NULL && strstr(made->text, "\"weaponFormId\"") != NULL &&
            (candidate->moves.items[i - 1].kind == MOVE_SEND_PART || strstr(made->text, "combatHit") != NULL);
    }
    return FAULT_IS_GONE;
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

typedef struct {
    unsigned tries, most_tries;
} try_count;

/* The fault: 100 lines with an `a` while a small reader is stalled, and then a wait of a second. */
static shrink_answer has_backlog_then_wait(void *user, session *candidate) {
    try_count *count = user;
    if (++count->tries > count->most_tries) {
        return NO_MORE_TRIES;
    }
    unsigned small = UINT32_MAX;
    unsigned rounds = 1;
    unsigned backlog = 0;
    bool is_stalled = false;
    for (size_t i = 0; i < candidate->moves.count; i++) {
        const move *made = &candidate->moves.items[i];
        small = made->small_buffer ? made->client : small;
        is_stalled |= made->kind == MOVE_STALL && made->client == small;
        rounds = made->kind == MOVE_LOOP ? made->count : made->kind == MOVE_END ? 1 : rounds;
        backlog += is_stalled && made->text != NULL && made->text[0] == 'a' ? rounds : 0;
        if (made->kind == MOVE_WAIT && made->count >= 1000 && backlog >= 100) {
            return FAULT_SHOWS;
        }
    }
    return FAULT_IS_GONE;
}

/* Twelve clients, and ten loops in which each sends a line. */
static session long_session(void) {
    enum { CLIENTS = 12, LOOPS = 10 };
    session made = {0};
    for (unsigned who = 0; who < CLIENTS; who++) {
        session_add(&made, (move){.kind = MOVE_JOIN, .client = who, .small_buffer = who == 5});
    }
    session_add(&made, (move){.kind = MOVE_STALL, .client = 5});
    for (unsigned block = CLIENTS; block < CLIENTS + LOOPS; block++) {
        session_add(&made, (move){.kind = MOVE_LOOP, .client = block, .count = 32, .beat = 10000});
        for (unsigned who = 0; who < CLIENTS; who++) {
            session_add(&made, (move){.kind = MOVE_SEND, .client = who, .text = who == 2 ? "a$i" : "b"});
        }
        session_add(&made, (move){.kind = MOVE_READ_SOME, .client = 5, .count = 900});
        session_add(&made, (move){.kind = MOVE_END, .client = block});
    }
    session_add(&made, (move){.kind = MOVE_WAIT, .count = 30000});
    return made;
}

static void a_long_session_shrinks_to_one_loop_in_few_tries(void **state) {
    (void)state;
    session found = long_session();
    try_count count = {.most_tries = UINT32_MAX};
    session_shrink(&found, has_backlog_then_wait, &count);
    assert_in_range(count.tries, 1, 100);
    move *moves = found.moves.items;
    assert_int_equal(found.moves.count, 7);
    assert_in_range(moves[3].count, 100, 133);
    assert_in_range(moves[6].count, 1000, 1333);
    moves[3].count = 100;
    moves[6].count = 1000;
    assert_script(found, "join alice\njoin bob small-buffer\nbob stall\n"
                         "together\n  repeat 100\n    alice ?> a$i\n  end\nend\nwait 1000ms\n");
}

static void shrinking_that_is_stopped_leaves_a_session_with_the_fault(void **state) {
    (void)state;
    for (unsigned most = 0; most < 40; most += 3) {
        session found = long_session();
        try_count count = {.most_tries = most};
        session_shrink(&found, has_backlog_then_wait, &count);
        assert_in_range(count.tries, 1, most + 1);
        assert_int_equal(has_backlog_then_wait(&(try_count){.most_tries = 1}, &found), FAULT_SHOWS);
        session_free(&found);
    }
}

static shrink_answer sends_nine(void *user, session *candidate) {
    (void)user;
    char *script = script_of(session_copy(candidate));
    bool sends = strstr(script, "[$(9*1)]") != NULL || (strstr(script, "repeat 9") && strstr(script, "$i"));
    free(script);
    return sends ? FAULT_SHOWS : FAULT_IS_GONE;
}

static void a_loop_gives_way_to_its_last_round(void **state) {
    (void)state;
    const move moves[] = {{.kind = MOVE_JOIN},
                          {.kind = MOVE_PAUSE, .client = 1},
                          {.kind = MOVE_LOOP, .client = 2, .count = 9},
                          {.kind = MOVE_SEND, .text = "[$($i*1)]"},
                          {.kind = MOVE_END, .client = 2},
                          {.kind = MOVE_END, .client = 1}};
    session found = session_of(moves, COUNT_OF(moves));
    session_shrink(&found, sends_nine, NULL);
    assert_script(found, "join alice\nalice ?> [$(9*1)]\nalice close\n");
}

static void only_the_moves_and_rounds_that_were_played_are_kept(void **state) {
    (void)state;
    const move moves[] = {{.kind = MOVE_JOIN},
                          {.kind = MOVE_LOOP, .client = 1, .count = 50},
                          {.kind = MOVE_SEND, .text = "a"},
                          {.kind = MOVE_WAIT, .count = 5},
                          {.kind = MOVE_END, .client = 1},
                          {.kind = MOVE_RESET}};
    session played = session_of(moves, COUNT_OF(moves));
    transcript record = {0};
    /* After two lines of header, the join is on line 3 and the send on line 6. */
    transcript_add(&record, &(event){.kind = EVENT_OPEN, .place = 3});
    for (int round = 0; round < 7; round++) {
        transcript_add(&record, &(event){.kind = EVENT_SEND, .place = 6, .bytes = "a\n", .length = 2});
    }
    assert_true(session_keep_played(&played, &record, 2));
    assert_script(played, "join alice\ntogether\n  repeat 7\n    alice ?> a\n    wait 5ms\n  end\nend\n");
    transcript_free(&record);
}

enum { FIRST_OF_SERIES = 2 };

/* Draws until each series has had its first sessions, which all take `pace` beyond their waits. */
static void draw_series(uint32_t seed, coproto_time pace, char *scripts[SERIES_COUNT][FIRST_OF_SERIES]) {
    target relay = {.limits = coproto_limits_standard()};
    relay.limits.max_players = 16;
    session_supply supply = {.seed = seed, .lanes = 4, .duration = 3600 * COPROTO_SECOND};
    for (int missing = SERIES_COUNT * FIRST_OF_SERIES, draws = 0; missing > 0; draws++) {
        assert_in_range(draws, 0, 2000);
        session_id id;
        session drawn = supply_take(&supply, &relay, supply.duration, &id);
        assert_true(draws > 0 || id.series == RANDOM_SERIES);
        supply_note_ended(&supply, id, &drawn, session_least_time(&drawn) + pace);
        if (id.number < FIRST_OF_SERIES) {
            scripts[id.series][id.number] = script_of(session_copy(&drawn));
            missing--;
        }
        session_free(&drawn);
    }
}

static void each_kind_is_drawn_and_repeats_at_any_pace(void **state) {
    (void)state;
    char *scripts[3][SERIES_COUNT][FIRST_OF_SERIES];
    draw_series(7, 2 * COPROTO_SECOND, scripts[0]);
    draw_series(7, 9 * COPROTO_SECOND, scripts[1]);
    draw_series(8, 9 * COPROTO_SECOND, scripts[2]);
    for (size_t series = 0; series < SERIES_COUNT; series++) {
        for (size_t number = 0; number < FIRST_OF_SERIES; number++) {
            assert_string_equal(scripts[0][series][number], scripts[1][series][number]);
            assert_string_not_equal(scripts[0][series][number], scripts[2][series][number]);
            for (size_t i = 0; i < COUNT_OF(scripts); i++) {
                free(scripts[i][series][number]);
            }
        }
    }
}

static void no_session_is_drawn_that_outlasts_the_time_left(void **state) {
    (void)state;
    target relay = {.limits = coproto_limits_standard()};
    session_supply supply = {.lanes = 4, .duration = 3600 * COPROTO_SECOND};
    for (int draws = 0; draws < 200; draws++) {
        session_id id;
        session drawn = supply_take(&supply, &relay, 5 * COPROTO_SECOND, &id);
        assert_true(session_least_time(&drawn) < 5 * COPROTO_SECOND);
        supply_note_ended(&supply, id, &drawn, session_least_time(&drawn) + COPROTO_SECOND);
        session_free(&drawn);
    }
    assert_true(supply.kinds_spent > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_and_a_number_decide_the_session),
        cmocka_unit_test(sessions_pass_on_the_reference_and_keep_to_the_limits),
        cmocka_unit_test(a_session_is_written_as_a_script),
        cmocka_unit_test(an_appended_session_has_clients_of_its_own),
        cmocka_unit_test(shrinking_keeps_only_what_the_fault_needs),
        cmocka_unit_test(a_long_session_shrinks_to_one_loop_in_few_tries),
        cmocka_unit_test(shrinking_that_is_stopped_leaves_a_session_with_the_fault),
        cmocka_unit_test(a_loop_gives_way_to_its_last_round),
        cmocka_unit_test(only_the_moves_and_rounds_that_were_played_are_kept),
        cmocka_unit_test(each_kind_is_drawn_and_repeats_at_any_pace),
        cmocka_unit_test(no_session_is_drawn_that_outlasts_the_time_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
