/* Plays short scripts against the reference relay, on the simulated link. */
#include "driver/driver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define WORLD "{\"type\":\"worldState\",\"gameHour\":12,\"gameDaysPassed\":$n}\n"
#define NPC(id)                                                                                              \
    "{\"sourceFormId\":\"0000000" id "\",\"cellId\":\"0000003C\",\"x\":0.1,\"y\":0,\"z\":0,\"angleZ\":0}"

/* The relay holds three players, and the driver is not told so. */
static drive_outcome play_paced(const char *source, attempt_pacer *pacer) {
    drive_settings settings = {
        .judging = {.limits = coproto_limits_standard(), .deadline = JUDGE_DEADLINE, .fresh_relay = true},
        .settle = COPROTO_MILLISECOND,
        .pacer = pacer,
    };
    target relay = {.kind = TARGET_SIMULATED, .limits = settings.judging.limits};
    relay.limits.max_players = 3;
    scenario_list list = {0};
    text error = {0};
    script_read_text("t", source, strlen(source), &settings.judging.limits, &list, &error);
    relay_link *link = link_start(&relay, &error);
    assert_string_equal(text_string(&error), "");
    drive_outcome outcome;
    driver_play(&list.items[0], link, &settings, &outcome);
    link_stop(link);
    scenario_list_free(&list);
    return outcome;
}

static void assert_ends(const char *source, const char *part_of_ending) {
    drive_outcome outcome = play_paced(source, NULL);
    text ending = {0};
    for (size_t i = 0; i < outcome.findings.count; i++) {
        const finding *found = &outcome.findings.items[i];
        text_printf(&ending, "%s at %u: %s; ", coproto_rule_id(found->rule), (unsigned)found->place,
                    found->actual);
    }
    text_add_string(&ending, outcome.skipped != NULL ? outcome.skipped : ending.length == 0 ? "passed" : "");
    if (strstr(ending.bytes, part_of_ending) == NULL) {
        fail_msg("%s\nwanted \"%s\", got \"%s\"", source, part_of_ending, ending.bytes);
    }
    text_free(&ending);
    drive_outcome_free(&outcome);
}

static void met_expectations_pass(void **state) {
    (void)state;
    static const char *const SCRIPTS[] = {
        "join a b c\na close\nb c < {\"type\":\"worldStateHost\",\"worldStateHostPlayerId\":$lowest}\n"
        "$host > " WORLD "$highest < $sent\n$highest !< $sent\nshown WLD-1",
        "join a b\na drip " WORLD "b < {\"type\":\"worldState\",\"gameDaysPassed\":$n,\"timeSync\":false}",
        "join a b\na >> {\"type\":\"worldState\",\na > \"gameHour\":1,\"gameDaysPassed\":2}\nb < $sent",
        "join a b\nrepeat 400\na > " WORLD "b < $sent\nend",
        "join a b\na burst 5 > " WORLD "b < {\"type\":\"worldState\",\"gameDaysPassed\":$($n-4)}",
        "join a b\na > {\"type\":\"npcState\",\"npcs\":[" NPC("A") "," NPC(
            "B") "]}\n"
                 "b < {\"type\":\"npcState\",\"npcs\":[{\"x\":0.1000000001},{\"sourceFormId\":\"a\"}]}",
        "open a\n[LIM-1] a closed within handshake+2s",
        "join a\nrepeat 8\njoin guest\nguest close\nend\njoin last\nstraddle low high = a last guest\n"
        "require $low < $high",
    };
    for (size_t i = 0; i < COUNT_OF(SCRIPTS); i++) {
        assert_ends(SCRIPTS[i], "passed");
    }
}

static void unmet_expectations_are_findings(void **state) {
    (void)state;
    assert_ends("join a b\na > " WORLD "b < {\"type\":\"worldState\",\"gameHour\":1}",
                "WLD-1 at 3: no such packet came within 2 s; the nearest was {");
    assert_ends("join a b\na > " WORLD "b < $sent\nb < $sent", "WLD-1 at 4");
    assert_ends("rules WLD-2\njoin a b\na > " WORLD "wait 1\nb !< $sent", "WLD-2 at 5");
    assert_ends("join a\n[LIM-2] a closed within 1", "LIM-2 at 2: it was still open after 1 s");
    assert_ends("open a\nwait handshake+2\na alive", "SES-13 at 3");
}

static void unreached_points_are_skipped(void **state) {
    (void)state;
    assert_ends("join crowd[4]", "--max-players");
    assert_ends("join crowd[capacity]", "it needs the relay's capacity");
    assert_ends("dial crowd[1001]", "1001 connections");
    assert_ends("join a b\na > $(pad 70000)\na > x", "the relay had closed `a`");
    assert_ends("join a b\na > $(pad 70000)\nb < {\"type\":\"transform\"}", "the relay closed `a`");
    assert_ends("require legacy == 0", "it needs legacy == 0");
    assert_ends("require legacy == 0 else it is 100% for $new relays", "it is 100% for $new relays");
    assert_ends("require legacy == 1 else never said", "passed");
    assert_ends("join a b\nstraddle low high = a b", "no two ids");
}

static void one_address_is_paced(void **state) {
    (void)state;
    attempt_pacer pacer = {0};
    drive_outcome outcome = play_paced("repeat 9\nopen a\na close\nend", &pacer);
    assert_true(outcome.skipped == NULL && outcome.findings.count == 0);
    assert_true(pacer.attempts.items[8] - pacer.attempts.items[0] >= 12 * COPROTO_SECOND);
    drive_outcome_free(&outcome);
    outcome = play_paced("join a from home\njoin b", &pacer);
    assert_string_equal(outcome.skipped, NEEDS_SECOND_ADDRESS);
    drive_outcome_free(&outcome);
    free(pacer.attempts.items);
}

static void reference_clients_need_the_relay_to_themselves(void **state) {
    (void)state;
    assert_ends("join alice\nfree-play crowd[2] for 1s\n", "needs an empty relay");
    assert_ends("join alice\nalice close\nfree-play crowd[2] for 1s\n", "passed");
    assert_ends("free-play crowd[4] for 1s\n", "did not activate");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reference_clients_need_the_relay_to_themselves),
        cmocka_unit_test(met_expectations_pass),
        cmocka_unit_test(unmet_expectations_are_findings),
        cmocka_unit_test(unreached_points_are_skipped),
        cmocka_unit_test(one_address_is_paced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
