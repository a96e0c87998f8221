#include "bench.h"

#include <string.h>

#define NPC_IN(cell) "{'sourceFormId':'00000001','cellId':'" cell "','x':0,'y':0,'z':0,'angleZ':0}"

static void hit(const bench_client *sender, uint32_t target, int sequence) {
    say(sender, "{'type':'combatHit','targetPlayerId':%u,'sequence':%d,'damage':10}", target, sequence);
}

static void a_transform_is_stamped_and_cleaned(void **state) {
    (void)state;
    bench_client *peer = join(), *sender = join();
    advance_to(5 * COPROTO_SECOND);
    say(sender, "{'type':'transform','x':0.1,'y':2,'z':3,'angleZ':0,'cellId':'3c','playerId':99,"
                "'serverTime':1,'aimPitch':181,'turnDelta':0.5,'animationDirection':'up','other':1}");
    const coproto_packet *got = expect(peer, COPROTO_TRANSFORM);
    const double *value = got->members.value;
    assert_true(value[COPROTO_PLAYER_ID] == sender->id && value[COPROTO_SERVER_TIME] == EPOCH + 5);
    assert_true(value[COPROTO_X] == 0.1 && value[COPROTO_CELL_ID] == 0x3C &&
                value[COPROTO_TURN_DELTA] == 0.5);
    assert_false(got->members.given &
                 (COPROTO_BIT(COPROTO_AIM_PITCH) | COPROTO_BIT(COPROTO_ANIMATION_DIRECTION)));
    assert_false(got->traits & COPROTO_TRAIT_UNKNOWN_MEMBER);
    assert_int_equal(take_all(sender), 0);
}

static bool reaches(bench_client *peer, const bench_client *sender, unsigned cell, unsigned worldspace,
                    double x, double y) {
    move_to(sender, cell, worldspace, x, y);
    return take_all(peer) == 1;
}

static void interest_decides_who_gets_a_transform(void **state) {
    (void)state;
    bench_client *peer = join(), *sender = join();
    assert_true(reaches(peer, sender, 9, 9, 99999, 0));
    move_to(peer, 1, 7, 100, 100);
    assert_true(reaches(peer, sender, 1, 8, 99999, 0));
    assert_true(reaches(peer, sender, 2, 7, 8292, 100));
    assert_false(reaches(peer, sender, 2, 7, 8293, 100));
    assert_false(reaches(peer, sender, 2, 7, 6100, 6100));
    assert_false(reaches(peer, sender, 2, 8, 100, 100));
    move_to(peer, 1, 0, 100, 100);
    assert_false(reaches(peer, sender, 2, 0, 100, 100));
}

static void world_state_comes_from_the_host_alone(void **state) {
    (void)state;
    bench_client *host = join(), *peer = join(), *pending = open_pending();
    say(peer, WORLD_STATE "\n{'type':'npcState','npcs':[]}");
    say(host, WORLD_STATE);
    assert_true(expect_member(peer, COPROTO_WORLD_STATE, COPROTO_GAME_HOUR) == 14.25);
    assert_int_equal(take_all(host) + take_all(peer) + take_all(pending), 0);
}

static void each_peer_gets_its_own_npcs(void **state) {
    (void)state;
    bench_client *host = join(), *far = join(), *near = join(), *unplaced = join();
    move_to(far, 3, 0, 0, 0);
    move_to(near, 2, 0, 0, 0);
    take_all(near);
    take_all(unplaced);
    say(host, "{'type':'npcState','npcs':[" NPC_IN("00000001") "," NPC_IN("00000002") "]}");
    assert_int_equal(expect(far, COPROTO_NPC_STATE)->npc_count, 0);
    assert_int_equal(expect(unplaced, COPROTO_NPC_STATE)->npc_count, 2);
    const coproto_packet *got = expect(near, COPROTO_NPC_STATE);
    assert_int_equal(got->npc_count, 1);
    assert_true(got->npcs[0].value[COPROTO_CELL_ID] == 2);
}

static void a_snapshot_has_at_most_64_entries(void **state) {
    (void)state;
    bench_client *host = join(), *peer = join();
    char entries[64 * sizeof NPC_IN("00000001")] = NPC_IN("00000001");
    for (int i = 1; i < 64; i++) {
        strcat(entries, "," NPC_IN("00000001"));
    }
    say(host, "{'type':'npcState','npcs':[%s]}", entries);
    assert_int_equal(expect(peer, COPROTO_NPC_STATE)->npc_count, 64);
    say(host, "{'type':'npcState','npcs':[%s," NPC_IN("00000001") "]}", entries);
    assert_int_equal(take_all(peer), 0);
}

static void hits_need_a_rising_sequence(void **state) {
    (void)state;
    bench_client *sender = join(), *first = join(), *second = join();
    hit(sender, first->id, 5);
    hit(sender, second->id, 5);
    hit(sender, second->id, 4);
    hit(sender, second->id, 6);
    hit(first, sender->id, 1);
    assert_true(expect_member(first, COPROTO_COMBAT_HIT, COPROTO_SEQUENCE) == 5);
    assert_true(expect_member(second, COPROTO_COMBAT_HIT, COPROTO_SEQUENCE) == 6);
    assert_true(expect_member(sender, COPROTO_COMBAT_HIT, COPROTO_PLAYER_ID) == first->id);
    assert_int_equal(take_all(sender) + take_all(first) + take_all(second), 0);
}

static void a_hit_on_a_bad_target_uses_no_sequence(void **state) {
    (void)state;
    bench_client *sender = join(), *far = join(), *unplaced = join(), *pending = open_pending();
    move_to(sender, 1, 0, 0, 0);
    move_to(far, 2, 0, 0, 0);
    take_all(far);
    take_all(unplaced);
    hit(sender, sender->id, 9);
    hit(sender, far->id, 9);
    hit(sender, pending->id, 9);
    hit(sender, UINT32_MAX, 9);
    assert_int_equal(take_all(sender) + take_all(far) + take_all(pending), 0);
    hit(sender, unplaced->id, 1);
    expect(unplaced, COPROTO_COMBAT_HIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_transform_is_stamped_and_cleaned),     BENCH_TEST(interest_decides_who_gets_a_transform),
        BENCH_TEST(world_state_comes_from_the_host_alone),  BENCH_TEST(each_peer_gets_its_own_npcs),
        BENCH_TEST(a_snapshot_has_at_most_64_entries),      BENCH_TEST(hits_need_a_rising_sequence),
        BENCH_TEST(a_hit_on_a_bad_target_uses_no_sequence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
