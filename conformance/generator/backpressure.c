/* A reader falls behind while the others play, reads slowly, catches up and plays on (O-21). */
#include "generator/gameplay.h"
#include "generator/kind.h"
#include "generator/long_stops.h"
#include "generator/slow_play.h"

#include <stdlib.h>

typedef enum {
    CATCHES_UP_IN_PLAY,
    CATCHES_UP_IN_SILENCE,
    CATCHES_UP_AFTER_HANDOVERS,
    LEAVES_BEHIND,
} ending;

typedef struct {
    const char *name, *title;
    unsigned kilobytes; /* that it falls behind by */
    unsigned sip;       /* bytes that it reads in a round of slow reading */
    ending ends;
    slow_readers readers;
    filler filled_with;
    unsigned stalls;       /* 0 for one */
    unsigned plays_on_for; /* seconds; with 0, the case ends before all is owed again */
    bool is_extra;
} plan;

/* clang-format off */
static const plan PLANS[] = {
    {"brief/sips", "A reader that is a little behind reads in sips", 130, 9000, CATCHES_UP_IN_PLAY, .stalls = 0},
    {"brief/gulps", "A reader that is behind reads in gulps", 260, 45000, CATCHES_UP_IN_PLAY, .stalls = 0},
    {"brief/silence", "A reader catches up while nobody sends", 200, 20000, CATCHES_UP_IN_SILENCE, .stalls = 0},
    {"brief/two-readers", "Two readers are behind by different amounts", 200, 25000, CATCHES_UP_IN_PLAY, .readers = TWO_READ},
    {"brief/leaves", "A reader leaves while it is behind, and others join", 200, 20000, LEAVES_BEHIND, .stalls = 0},
    {"brief/two-leave", "Two readers leave while they are behind, and others join", 130, 0, LEAVES_BEHIND, .readers = TWO_READ},
    {"little", "A reader falls behind by a little, again and again", 100, 16000, CATCHES_UP_IN_PLAY, .stalls = 4, .plays_on_for = 1},
    {"lot", "Two readers fall behind by more than a megabyte", 1400, 24000, CATCHES_UP_IN_PLAY, .readers = TWO_READ, .plays_on_for = 1},
    {"host", "The host falls behind by hundreds of small packets", 150, 1500, CATCHES_UP_IN_PLAY, .readers = HOST_READS, .filled_with = SMALL_PACKETS, .plays_on_for = 1, .is_extra = true},
    {"host-far-behind", "The host falls behind by over a megabyte of hits", 1300, 0, CATCHES_UP_IN_PLAY, .readers = HOST_READS, .filled_with = ONLY_HITS, .plays_on_for = 1, .is_extra = true},
    {"handovers", "The host changes twice while a reader is behind", 330, 8000, CATCHES_UP_AFTER_HANDOVERS, .plays_on_for = 1, .is_extra = true},
    {"host-leaves", "The host leaves while it is behind", 100, 0, LEAVES_BEHIND, .readers = HOST_READS, .filled_with = SMALL_PACKETS, .plays_on_for = 1, .is_extra = true},
    {"small-packets", "A reader falls behind by thousands of small packets", 500, 3000, CATCHES_UP_IN_SILENCE, .filled_with = SMALL_PACKETS, .plays_on_for = 1, .is_extra = true},
    {"once", "A reader falls behind once, and then keeps up for long", 330, 0, CATCHES_UP_IN_SILENCE, .plays_on_for = 35, .is_extra = true},
    {"five-megabytes", "Two readers, one with the usual buffer, fall behind by 5 MB", 5000, 0, CATCHES_UP_IN_SILENCE, .readers = TWO_READ_UNLIKE, .plays_on_for = 1, .is_extra = true},
};
/* clang-format on */

static void fall_behind(slow_play *play, const plan *planned) {
    unsigned rounds = slow_play_rounds_for(play, planned->kilobytes);
    unsigned parts = rounds > 16 ? 4 : 2;
    unsigned sips = play->is_brief                          ? 3
                    : planned->filled_with == SMALL_PACKETS ? 12
                    : planned->stalls > 0                   ? 2
                                                            : 4;
    slow_play_set_reading(play, MOVE_STALL);
    for (unsigned part = 0; part < parts; part++) {
        slow_play_rounds(play, (rounds + part) / parts, 0);
        slow_play_event(play);
    }
    for (unsigned part = 0; planned->sip > 0 && part < parts; part++) {
        slow_play_rounds(play, sips, planned->sip);
        slow_play_event(play);
    }
}

/* On most relays the earliest arrival is host, and after two handovers that is the reader. */
static void replace_the_earliest(slow_play *play) {
    for (unsigned i = 0; i < 3; i++) {
        player_list present = builder_present(play->build);
        builder_leave(play->build, present.items[present.items[0] == play->slow.items[0]], i == 1);
        free(present.items);
        gameplay_send_transform(play->build, builder_open(play->build, MOVE_JOIN, TOWN));
        gameplay_roll_call(play->build);
    }
}

static void build_planned(builder *build, const plan *planned) {
    slow_play play = {
        .build = build, .filled_with = planned->filled_with, .is_brief = planned->plays_on_for == 0};
    slow_play_arrive(&play, planned->readers);
    for (unsigned stall = 1; stall < planned->stalls; stall++) {
        fall_behind(&play, planned);
        slow_play_catch_up(&play, planned->ends == CATCHES_UP_IN_PLAY);
    }
    fall_behind(&play, planned);
    if (planned->ends == LEAVES_BEHIND) {
        for (size_t i = 0; i < play.slow.count; i++) {
            builder_leave(build, play.slow.items[i], i == 0);
            gameplay_send_transform(build, builder_open(build, MOVE_JOIN, TOWN));
        }
        builder_wait(build, planned->plays_on_for * OWED_AGAIN_MILLISECONDS);
    } else {
        if (planned->ends == CATCHES_UP_AFTER_HANDOVERS) {
            replace_the_earliest(&play);
        }
        slow_play_catch_up(&play, planned->ends == CATCHES_UP_IN_PLAY);
        if (!play.is_brief) {
            slow_play_on(&play, planned->plays_on_for);
        }
        builder_leave(build, play.host, false);
        /* The relay may have closed them, and then their slots must be free. */
        gameplay_roll_call(build);
        for (size_t i = 0; i < play.slow.count; i++) {
            builder_leave(build, play.slow.items[i], false);
        }
    }
    slow_play_finish(&play);
}

static void build_backpressure(builder *build, unsigned variant) {
    if (variant < COUNT_OF(PLANS)) {
        build_planned(build, &PLANS[variant]);
    } else {
        long_stop_build(build, variant - (unsigned)COUNT_OF(PLANS));
    }
}

static void describe_backpressure(unsigned variant, variant_header *header) {
    header->rules = "FRM-7 TRN-1 WLD-1 CMB-1";
    if (variant < COUNT_OF(PLANS)) {
        text_add_string(&header->name, PLANS[variant].name);
        text_add_string(&header->title, PLANS[variant].title);
        header->is_slow = PLANS[variant].plays_on_for > 0;
        header->is_extra = PLANS[variant].is_extra;
    } else {
        text_printf(&header->name, "long-stop/%u", variant - (unsigned)COUNT_OF(PLANS) + 1);
        text_add_string(&header->title, "The session changes while a reader has stopped for seconds");
        header->is_slow = header->is_extra = true;
    }
}

const session_kind BACKPRESSURE_KIND = {"backpressure", COUNT_OF(PLANS) + LONG_STOPS, describe_backpressure,
                                        build_backpressure};
