#include "generator/long_stops.h"

#include "generator/gameplay.h"
#include "generator/slow_play.h"

#include <stdlib.h>

enum {
    NOTICE_MILLISECONDS = 2200, /* for a relay to notice that a reader has stopped */
    PACE_MILLISECONDS = 300,
    EARLIER_CHANGES = 2,
    PLAYS_ON_SECONDS = 10
};

/* A newcomer takes over the player's place and parts, and says nothing yet. On most relays the earliest
 * arrival is host. */
static unsigned replace(slow_play *play, unsigned who, bool resets) {
    builder *build = play->build;
    builder_leave(build, who, resets);
    unsigned newcomer = builder_open(build, MOVE_JOIN, builder_player(build, who)->at);
    for (unsigned i = 0; i < TALKERS; i++) {
        play->talkers[i] = play->talkers[i] == who ? newcomer : play->talkers[i];
    }
    for (size_t i = 0; i < play->slow.count; i++) {
        play->slow.items[i] = play->slow.items[i] == who ? newcomer : play->slow.items[i];
    }
    play->far_away = play->far_away == who ? newcomer : play->far_away;
    player_list present = builder_present(build);
    play->host = present.items[0];
    free(present.items);
    return newcomer;
}

static unsigned any_talker(slow_play *play) {
    return RANDOM_OF(&play->build->source, play->talkers);
}

static void talkers_are_replaced(slow_play *play) {
    for (unsigned i = 0; i < TALKERS; i++) {
        replace(play, play->talkers[i], i == 1);
    }
}

static void talker_goes_away(slow_play *play) {
    gameplay_move(play->build, any_talker(play), VAULT);
}

/* Its transforms gain every optional member, and lose them again. */
static void talker_says_less(slow_play *play) {
    unsigned who = any_talker(play);
    text line = {0};
    text_printf(&line,
                "{\"type\":\"transform\",\"x\":1,\"y\":2,\"z\":$n,\"angleZ\":0,\"cellId\":\"%08X\","
                "\"worldspaceId\":\"%08X\",\"animationDirection\":0.25,\"aimPitch\":0.5,\"turnDelta\":0.75}",
                TOWN.cell, TOWN.worldspace);
    gameplay_send_line(play->build, MOVE_SEND, who, &line);
    gameplay_move(play->build, who, (place){.cell = TOWN.cell});
}

static void stranger_comes_near(slow_play *play) {
    gameplay_move(play->build, play->far_away, TOWN);
}

static void reader_goes_away(slow_play *play) {
    gameplay_move(play->build, play->slow.items[0], VAULT);
}

static void host_is_replaced(slow_play *play) {
    replace(play, play->host, random_one_in(&play->build->source, 2));
}

static void two_hosts_are_replaced(slow_play *play) {
    host_is_replaced(play);
    host_is_replaced(play);
}

static void reader_closes(slow_play *play) {
    replace(play, play->slow.items[0], false);
}

/* The relay has a packet to write to it in the turn in which it finds the reset. */
static void reader_resets(slow_play *play) {
    builder *build = play->build;
    unsigned reader = play->slow.items[0];
    unsigned block = builder_block(build, MOVE_PAUSE);
    gameplay_send_transform(build, any_talker(play));
    builder_leave(build, reader, true);
    builder_end(build, block);
    play->slow.items[0] = builder_open(build, MOVE_JOIN, TOWN);
    slow_play_rounds(play, 3, 0);
}

/* The first few leave the readers and the host in place. */
enum { MILD_CHANGES = 4 };
static const struct {
    void (*make)(slow_play *play);
    bool needs_other_reader;
} CHANGES[] = {
    {talker_goes_away, false},       {talker_says_less, false}, {stranger_comes_near, false},
    {talkers_are_replaced, false},   {reader_goes_away, false}, {host_is_replaced, false},
    {two_hosts_are_replaced, false}, {reader_closes, true},     {reader_resets, true},
};
_Static_assert(LONG_STOPS == 2 * COUNT_OF(CHANGES), "each change is last in two variants");

static void return_to_places(slow_play *play) {
    builder_player(play->build, play->far_away)->at = VAULT;
    builder_player(play->build, play->slow.items[0])->at = TOWN;
    for (unsigned i = 0; i < TALKERS; i++) {
        builder_player(play->build, play->talkers[i])->at = slow_play_outskirts(i);
    }
    gameplay_show_places(play->build);
}

/* In the first series, nothing covers the last change up, so the reader gets whatever the relay has held for
 * it. In the second, other changes come before it, and the reader catches up in play. */
void long_stop_build(builder *build, unsigned variant) {
    size_t last = variant % COUNT_OF(CHANGES);
    bool is_busy = variant >= COUNT_OF(CHANGES);
    slow_play play = {.build = build, .filled_with = FULL_SNAPSHOTS};
    slow_play_arrive(&play, CHANGES[last].needs_other_reader ? TWO_READ
                            : variant % 3 == 0               ? TWO_READ_UNLIKE
                                                             : GUEST_READS);
    if (variant % 2 == 1) {
        /* The reader is the relay's newest connection. */
        builder_leave(build, play.slow.items[0], false);
        play.slow.items[0] = builder_join_small(build, TOWN);
        gameplay_send_transform(build, play.slow.items[0]);
    }
    slow_play_set_reading(&play, MOVE_STALL);
    slow_play_rounds(&play, slow_play_rounds_for(&play, (unsigned)builder_between(build, 250, 500)), 0);
    builder_wait(build, NOTICE_MILLISECONDS);
    for (unsigned i = 0; is_busy && i < EARLIER_CHANGES; i++) {
        CHANGES[random_below(&build->source, MILD_CHANGES)].make(&play);
        slow_play_rounds(&play, 1, 0);
        builder_wait(build, PACE_MILLISECONDS);
    }
    slow_play_rounds(&play, 2, 0);
    CHANGES[last].make(&play);
    builder_wait(build, PACE_MILLISECONDS);
    slow_play_catch_up(&play, is_busy);
    builder_wait(build, OWED_AGAIN_MILLISECONDS);
    return_to_places(&play);
    slow_play_on(&play, PLAYS_ON_SECONDS);
    slow_play_finish(&play);
}
