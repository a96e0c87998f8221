/* Several joins and leaves that the relay finds in one turn of its loop. */
#include "generator/gameplay.h"
#include "generator/kind.h"
#include "generator/turn_orders.h"

#include <stdlib.h>

enum { SEEDS = 4, STAYERS = 2, INSTANTS = 3, SMALL_HOUSE = 5, MOST_ARRIVALS = 5 };

enum { STEP_MILLISECONDS = 50, LATEST_TIMEOUT_MILLISECONDS = 2300 /* a timeout may be 2 s late */ };

typedef enum { SOME_LEAVE, MOST_LEAVE, ALL_LEAVE, NOBODY_LEAVES } leaving;

static const struct {
    const char *name, *title;
    bool is_full;
    leaving leaves;
    bool has_arrivals;
} PLANS[] = {
    {"leaves", "Several players leave at once", false, SOME_LEAVE, false},
    {"swaps", "Some leave and others join at once", false, SOME_LEAVE, true},
    {"emptied", "All leave and others join at once", false, ALL_LEAVE, true},
    {"last-slots", "More join at once than there are slots left", true, NOBODY_LEAVES, true},
    {"full-swaps", "Some leave a full relay and others join it at once", true, SOME_LEAVE, true},
    {"exodus", "Most of a full house leave at once", true, MOST_LEAVE, false},
};

typedef enum { LEAVE, SPEAK_AND_LEAVE, SPEAK, ENTER, DIAL_AND_ENTER } action_kind;

typedef struct {
    action_kind kind;
    unsigned who;
} action;

typedef LIST(action) action_list;

static place draw_place(builder *self) {
    return random_one_in(&self->source, 3) ? (place){.cell = 0xA1 + (uint32_t)builder_between(self, 0, 2)}
                                           : TOWN;
}

static void fill_to(builder *self, unsigned size) {
    player_list present = builder_present(self);
    unsigned missing = size > present.count ? size - (unsigned)present.count : 0;
    if (present.count == 0 && missing > 0) {
        builder_open(self, MOVE_JOIN, TOWN);
        missing--;
    }
    unsigned first = builder_join_many(self, missing);
    for (unsigned i = 0; i < missing; i++) {
        builder_player(self, first + i)->at = i < SMALL_HOUSE ? draw_place(self) : (place){.cell = 0xB0 + i};
    }
    gameplay_show_places(self);
    free(present.items);
}

/* The host and those next in line leave more often than the rest. */
static void plan_residents(builder *self, leaving leaves, const player_list *present, action_list *actions) {
    for (size_t i = 0; i < present->count; i++) {
        size_t odds = i < 3 ? 2 : present->count / 2;
        if (leaves == ALL_LEAVE || (leaves == MOST_LEAVE && !random_one_in(&self->source, 5)) ||
            (leaves == SOME_LEAVE && random_one_in(&self->source, odds))) {
            action_kind kind = random_one_in(&self->source, 3) ? SPEAK_AND_LEAVE : LEAVE;
            LIST_ADD(*actions, (action){kind, present->items[i]});
        } else if (random_one_in(&self->source, odds)) {
            LIST_ADD(*actions, (action){SPEAK, present->items[i]});
        }
    }
}

static void plan_arrivals(builder *self, action_list *actions) {
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (int count = builder_between(self, 2, MOST_ARRIVALS); count > 0; count--) {
        bool is_waiting = !random_one_in(&self->source, 3);
        LIST_ADD(*actions, (action){is_waiting ? ENTER : DIAL_AND_ENTER,
                                    is_waiting ? builder_open(self, MOVE_DIAL, draw_place(self)) : 0});
    }
    builder_end(self, block);
}

static void speak(builder *self, unsigned who, const player_list *targets) {
    for (int count = builder_between(self, 1, 3); count > 0; count--) {
        coproto_type type = (coproto_type)random_below(&self->source, COPROTO_GAMEPLAY_TYPES);
        unsigned target =
            targets->items[random_below(&self->source, targets->count < 4 ? targets->count : 4)];
        gameplay_send(self, who, type == COPROTO_COMBAT_HIT && target == who ? COPROTO_TRANSFORM : type,
                      target);
    }
}

/* Some leave again at once, with or without having asked to be active. */
static void enter(builder *self, unsigned who, const player_list *targets) {
    int way = builder_between(self, 0, 7);
    if (way == 0 && self->limits->legacy_activation) {
        builder_player(self, who)->present = true;
        gameplay_send_transform(self, who);
    } else if (way != 1) {
        builder_hello(self, who);
    }
    if (way == 3) {
        speak(self, who, targets);
    } else if (way == 1 || way == 2) {
        builder_leave(self, who, random_one_in(&self->source, 2));
    }
}

static void act(builder *self, action next, const player_list *residents) {
    if (next.kind == ENTER || next.kind == DIAL_AND_ENTER) {
        enter(self, next.kind == ENTER ? next.who : builder_open(self, MOVE_DIAL, draw_place(self)),
              residents);
        return;
    }
    if (next.kind != LEAVE) {
        speak(self, next.who, residents);
    }
    if (next.kind != SPEAK) {
        builder_leave(self, next.who, random_one_in(&self->source, 2));
    }
}

static void play_instant(builder *self, size_t plan) {
    player_list residents = builder_present(self);
    unsigned first_arrival = (unsigned)self->players.count;
    action_list actions = {0};
    plan_residents(self, PLANS[plan].leaves, &residents, &actions);
    if (PLANS[plan].has_arrivals) {
        plan_arrivals(self, &actions);
    }
    unsigned block = builder_block(self, MOVE_PAUSE);
    while (actions.count > 0) {
        action *next = &actions.items[random_below(&self->source, actions.count)];
        act(self, *next, &residents);
        *next = actions.items[--actions.count];
    }
    builder_end(self, block);
    gameplay_roll_call(self);
    /* It is the relay's choice which of them got in. */
    builder_dismiss(self, first_arrival);
    free(actions.items);
    free(residents.items);
}

static void build_comings_and_goings(builder *self, unsigned variant) {
    size_t plan = variant / SEEDS;
    unsigned house = builder_house_size(self);
    if (PLANS[plan].is_full && house != self->limits->max_players) {
        self->unfit =
            "it fills the relay, and needs its capacity, of 70 or fewer; give that with --max-players";
    }
    for (int instant = 0; instant < INSTANTS; instant++) {
        int free_slots =
            PLANS[plan].leaves == NOBODY_LEAVES ? builder_between(self, 1, 2) : builder_between(self, 0, 1);
        int size = PLANS[plan].is_full
                       ? (int)house - free_slots
                       : builder_between(self, 1 + 2 * (PLANS[plan].leaves != ALL_LEAVE), SMALL_HOUSE);
        fill_to(self, size > 1 ? (unsigned)size : 1);
        play_instant(self, plan);
    }
    builder_check_capacity(self);
}

/* Joins come between the opening and the timeout of the pending ones. */
static void build_handshake_timeouts(builder *self) {
    unsigned third = (unsigned)(self->limits->handshake_timeout / COPROTO_MILLISECOND / 3);
    fill_to(self, STAYERS);
    unsigned block = builder_block(self, MOVE_PAUSE);
    for (unsigned i = 0; i < MOST_ARRIVALS; i++) {
        builder_open(self, MOVE_DIAL, TOWN);
    }
    builder_end(self, block);
    for (unsigned i = 1; i <= 2; i++) {
        builder_wait(self, third);
        builder_hello(self, block + 2 * i);
    }
    builder_wait(self, third + LATEST_TIMEOUT_MILLISECONDS);
    gameplay_roll_call(self);
    builder_check_capacity(self);
}

/* The host and its heirs fall silent at one instant, and time out while another player keeps the relay busy.
 */
static void build_idle_timeouts(builder *self) {
    unsigned half = (unsigned)(self->limits->idle_timeout / COPROTO_MILLISECOND / 2);
    self->awaits_timeouts = true;
    fill_to(self, SMALL_HOUSE + 1);
    player_list all = builder_present(self);
    unsigned block = builder_block(self, MOVE_PAUSE);
    for (size_t i = 0; i < all.count; i++) {
        gameplay_send_transform(self, all.items[i]);
        builder_player(self, all.items[i])->present = i + STAYERS >= all.count;
    }
    builder_end(self, block);
    builder_wait(self, half);
    gameplay_show_places(self);
    unsigned loop = builder_loop(self, (half + LATEST_TIMEOUT_MILLISECONDS) / STEP_MILLISECONDS + 1,
                                 1000 * STEP_MILLISECONDS);
    gameplay_send_transform(self, all.items[all.count - 1]);
    builder_end(self, loop);
    gameplay_roll_call(self);
    builder_check_capacity(self);
    free(all.items);
}

static const struct {
    const char *name, *title, *rules;
    void (*build)(builder *self);
} TIMEOUTS[] = {
    {"handshake-timeouts", "Several pending connections time out at once", "LIM-1 SES-6",
     build_handshake_timeouts},
    {"idle-timeouts", "The host and three others time out at once", "LIM-2 HST-4 SES-6", build_idle_timeouts},
};

enum { SEEDED_VARIANTS = COUNT_OF(PLANS) * SEEDS, FIRST_ORDER = SEEDED_VARIANTS + COUNT_OF(TIMEOUTS) };

static void build_instant(builder *self, unsigned variant) {
    if (variant < SEEDED_VARIANTS) {
        build_comings_and_goings(self, variant);
    } else if (variant < FIRST_ORDER) {
        TIMEOUTS[variant - SEEDED_VARIANTS].build(self);
    } else {
        turn_orders_build(self, variant - FIRST_ORDER);
    }
}

static void describe_instant(unsigned variant, variant_header *header) {
    if (variant < SEEDED_VARIANTS) {
        text_printf(&header->name, "%s/%u", PLANS[variant / SEEDS].name, variant % SEEDS + 1);
        text_add_string(&header->title, PLANS[variant / SEEDS].title);
        header->rules = PLANS[variant / SEEDS].is_full ? "SES-6 SES-2 HST-3" : "HST-3 WLD-1 WLD-2";
    } else if (variant >= FIRST_ORDER) {
        text_printf(&header->name, "orders/%u", variant - FIRST_ORDER + 1);
        text_add_string(&header->title, "A few joins, leaves and packets meet in one turn, in every order");
        header->rules = "HST-3 WLD-1 HST-4 HST-6";
        header->is_slow = header->is_extra = true;
    } else {
        text_add_string(&header->name, TIMEOUTS[variant - SEEDED_VARIANTS].name);
        text_add_string(&header->title, TIMEOUTS[variant - SEEDED_VARIANTS].title);
        header->rules = TIMEOUTS[variant - SEEDED_VARIANTS].rules;
        header->is_slow = header->is_extra = true;
    }
}

const session_kind INSTANT_KIND = {"instant", FIRST_ORDER + TURN_ORDER_SHARES, describe_instant,
                                   build_instant};
