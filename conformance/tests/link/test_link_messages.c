/* The simulated link of messages: a host sends a transform and a worldState in each frame, and a guest
 * watches. */
#include "listener.h"

#include <string.h>

#define FRAME (10 * COPROTO_MILLISECOND)
#define LAG (50 * COPROTO_MILLISECOND)
#define LONG_ENOUGH (8 * COPROTO_SECOND)

enum { HOST, GUEST, FRAMES = 50, SEEDS = 16 };

/* What the guest has had. A packet carries the number of its frame. */
typedef struct {
    uint32_t worlds, transforms, newest_transform, newest_number;
    size_t overtaken, ahead_of_world, behind_world, resent;
    bool has_transform[FRAMES + 1], is_ready[2], is_closed;
    coproto_time sent_at[FRAMES + 1];
    uint64_t digest;
} view;

static view seen;

static void take_transform(const event *message, uint32_t frame) {
    coproto_header header;
    assert_true(message->message.is_unreliable);
    assert_null(coproto_header_read(message->message.header, message->message.header_length, &header));
    assert_false(seen.has_transform[frame]);
    seen.has_transform[frame] = true;
    seen.transforms++;
    /* The relay takes them in order, so the numbers show it when the network has changed that. */
    assert_int_equal(header.number > seen.newest_number, frame > seen.newest_transform);
    seen.overtaken += header.number < seen.newest_number;
    seen.ahead_of_world += frame > seen.worlds + 1;
    seen.behind_world += frame <= seen.worlds;
    seen.newest_number = header.number > seen.newest_number ? header.number : seen.newest_number;
    seen.newest_transform = frame > seen.newest_transform ? frame : seen.newest_transform;
}

static void on_event(void *user, const event *happened) {
    (void)user;
    seen.is_closed |= happened->kind == EVENT_RELAY_CLOSE;
    if (happened->kind != EVENT_RECEIVE) {
        return;
    }
    seen.digest = seen.digest * 31 + (uint64_t)happened->time + happened->length;
    coproto_packet packet;
    assert_true(coproto_validate_message(happened->bytes, happened->length, COPROTO_FROM_RELAY, &packet));
    seen.is_ready[happened->connection] |= packet.type == COPROTO_SESSION_READY;
    if (packet.type == COPROTO_TRANSFORM) {
        take_transform(happened, (uint32_t)packet.members.value[COPROTO_X]);
    } else if (packet.type == COPROTO_WORLD_STATE) {
        assert_false(happened->message.is_unreliable);
        assert_true(packet.members.value[COPROTO_GAME_DAYS_PASSED] == ++seen.worlds);
        assert_true(happened->time - seen.sent_at[seen.worlds] >= 2 * LAG);
        seen.resent += happened->time - seen.sent_at[seen.worlds] > 4 * LAG;
    }
    coproto_packet_free(&packet);
}

static void pass_time(coproto_time duration) {
    for (coproto_time until = link_now(tested) + duration; link_now(tested) < until;) {
        assert_true(link_wait(tested, until));
    }
}

static void start(double loss_percent, uint64_t seed) {
    stop_link(NULL);
    target relay = {
        .kind = TARGET_SIMULATED, .limits = coproto_limits_standard(), .network = {loss_percent, LAG, seed}};
    relay.limits.transport = COPROTO_MESSAGES;
    start_link(relay);
    seen = (view){0};
    link_listen(tested, on_event, NULL);
    for (uint32_t each = HOST; each <= GUEST; each++) {
        link_open(tested, link_new_address(tested));
        link_send_message(tested, each, HELLO, strlen(HELLO), COPROTO_RELIABLE);
        assert_true(link_is_in_transit(tested));
        pass_time(LONG_ENOUGH);
        assert_true(seen.is_ready[each] && !link_is_in_transit(tested));
    }
}

static void send_frames(void) {
    for (uint32_t frame = 1; frame <= FRAMES; frame++) {
        text message = {0};
        char header[COPROTO_HEADER_SIZE];
        coproto_header_write((coproto_header){COPROTO_TRANSFORM, frame}, header);
        text_add(&message, header, sizeof header);
        text_printf(&message,
                    "{\"type\":\"transform\",\"x\":%u,\"y\":0,\"z\":0,\"angleZ\":0,\"cellId\":\"0000003C\"}",
                    frame);
        link_send_message(tested, HOST, message.bytes, message.length, COPROTO_UNRELIABLE_SEQUENCED);
        text_clear(&message);
        text_printf(&message, "{\"type\":\"worldState\",\"gameHour\":1,\"gameDaysPassed\":%u}", frame);
        seen.sent_at[frame] = link_now(tested);
        link_send_message(tested, HOST, message.bytes, message.length, COPROTO_RELIABLE);
        text_free(&message);
        pass_time(FRAME);
    }
}

static view play(double loss_percent, uint64_t seed) {
    start(loss_percent, seed);
    send_frames();
    pass_time(LONG_ENOUGH);
    return seen;
}

static void only_unreliable_messages_are_lost_or_change_places(void **state) {
    (void)state;
    view all = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        view one = play(10, seed);
        assert_int_equal(one.worlds, FRAMES);
        assert_in_range(one.transforms, 1, FRAMES - 1);
        all.overtaken += one.overtaken;
        all.ahead_of_world += one.ahead_of_world;
        all.resent += one.resent;
    }
    assert_true(all.overtaken > SEEDS && all.ahead_of_world > SEEDS && all.resent > SEEDS);
}

static void without_loss_nothing_is_sent_again(void **state) {
    (void)state;
    view lagged = play(0, 1);
    assert_int_equal(lagged.resent, 0);
    assert_true(lagged.behind_world > 0);
}

static void a_seed_decides_all_events(void **state) {
    (void)state;
    uint64_t digest = play(10, 1).digest;
    assert_true(play(10, 1).digest == digest);
    assert_true(play(10, 2).digest != digest);
}

static void a_close_comes_after_the_reliable_messages(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        start(10, seed);
        send_frames();
        link_close(tested, HOST, false);
        pass_time(LONG_ENOUGH);
        assert_true(seen.worlds == FRAMES && seen.is_closed);
    }
}

static void messages_wait_for_a_client_that_is_not_reading(void **state) {
    (void)state;
    start(0, 1);
    link_set_reading(tested, GUEST, false);
    send_frames();
    pass_time(LONG_ENOUGH);
    assert_int_equal(seen.worlds + seen.transforms, 0);
    link_read_some(tested, GUEST, 1);
    pass_time(FRAME);
    assert_int_equal(seen.worlds + seen.transforms, 1);
    link_set_reading(tested, GUEST, true);
    pass_time(FRAME);
    assert_int_equal(seen.worlds, FRAMES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LINK_TEST(only_unreliable_messages_are_lost_or_change_places),
        LINK_TEST(without_loss_nothing_is_sent_again),
        LINK_TEST(a_seed_decides_all_events),
        LINK_TEST(a_close_comes_after_the_reliable_messages),
        LINK_TEST(messages_wait_for_a_client_that_is_not_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
