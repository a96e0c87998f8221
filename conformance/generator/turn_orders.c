#include "generator/turn_orders.h"

#include "generator/gameplay.h"

#include <stdlib.h>

enum { LONGEST_TURN = 4, REST_MILLISECONDS = 60 };

/* In the order of arrival, which on most relays is that of succession. */
typedef enum { HOST, HEIR, MIDDLE, LAST, HOUSE, WAITING = HOUSE, DIALLER } role;
typedef enum { CLOSES, RESETS, SENDS, MOVES, SAYS_HELLO } deed;

typedef struct {
    role actor;
    deed does;
    coproto_type type;
    role target;
} action;

static const action ACTIONS[] = {
    {HOST, .does = CLOSES},
    {HOST, .does = RESETS},
    {HEIR, .does = CLOSES},
    {HEIR, .does = RESETS},
    {MIDDLE, .does = CLOSES},
    {MIDDLE, .does = RESETS},
    {LAST, .does = CLOSES},
    {WAITING, .does = RESETS},
    {WAITING, .does = SAYS_HELLO},
    {DIALLER, .does = SAYS_HELLO},
    {WAITING, SENDS, COPROTO_TRANSFORM, HOST},
    {HOST, SENDS, COPROTO_TRANSFORM, HOST},
    {HOST, SENDS, COPROTO_WORLD_STATE, HOST},
    {HOST, SENDS, COPROTO_NPC_STATE, LAST},
    {HOST, SENDS, COPROTO_COMBAT_HIT, MIDDLE},
    {HEIR, SENDS, COPROTO_WORLD_STATE, HOST},
    {MIDDLE, SENDS, COPROTO_COMBAT_HIT, LAST},
    {LAST, SENDS, COPROTO_COMBAT_HIT, HEIR},
    {LAST, SENDS, COPROTO_TRANSFORM, HOST},
    {MIDDLE, .does = MOVES},
    {LAST, .does = MOVES},
};

enum { PAIRS = COUNT_OF(ACTIONS) * COUNT_OF(ACTIONS) };

static void bring_to_size(builder *self, size_t size) {
    player_list all = builder_present(self);
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (; all.count > size; all.count--) {
        builder_leave(self, all.items[all.count - 1], false);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (builder_player(self, all.items[i])->at.cell != TOWN.cell) {
            gameplay_move(self, all.items[i], TOWN);
        }
    }
    for (; all.count < size; all.count++) {
        gameplay_send_transform(self, builder_open(self, MOVE_JOIN, TOWN));
    }
    builder_end(self, block);
    free(all.items);
}

static bool is_leaving(const action *next) {
    return next->does == CLOSES || next->does == RESETS;
}

static void act(builder *self, const action *next, unsigned who, unsigned target) {
    bool is_pending = !builder_player(self, who)->present;
    if (is_leaving(next)) {
        builder_leave(self, who, next->does == RESETS);
    } else if (next->does == SAYS_HELLO || (is_pending && !self->limits->legacy_activation)) {
        builder_hello(self, who);
    } else if (next->does == MOVES) {
        gameplay_move(self, who, VAULT);
    } else if (next->type != COPROTO_COMBAT_HIT || target != who) {
        builder_player(self, who)->present = true;
        gameplay_send(self, who, next->type, target);
    }
}

/* In a smaller house, the last player has the roles that are left over. */
static unsigned resident_as(const player_list *residents, role played) {
    return residents->items[played < residents->count ? played : residents->count - 1];
}

static void play_turn(builder *self, size_t size, const action *const *actions, size_t count) {
    bring_to_size(self, size);
    player_list residents = builder_present(self);
    unsigned actors[LONGEST_TURN];
    for (size_t i = 0; i < count; i++) {
        actors[i] = actions[i]->actor == WAITING ? builder_open(self, MOVE_OPEN, TOWN)
                                                 : resident_as(&residents, actions[i]->actor);
    }
    unsigned block = builder_block(self, MOVE_PAUSE);
    for (size_t i = 0; i < count; i++) {
        unsigned who = actions[i]->actor == DIALLER ? builder_open(self, MOVE_DIAL, TOWN) : actors[i];
        if (actions[i]->actor >= HOUSE || builder_player(self, who)->present) {
            act(self, actions[i], who, resident_as(&residents, actions[i]->target));
        }
    }
    builder_end(self, block);
    builder_wait(self, REST_MILLISECONDS);
    gameplay_roll_call(self);
    free(residents.items);
}

/* Two in three are joins and leaves. */
static const action *draw_action(builder *self) {
    bool may_speak = random_one_in(&self->source, 3);
    for (;;) {
        const action *drawn = &RANDOM_OF(&self->source, ACTIONS);
        bool joins = drawn->actor >= HOUSE && !is_leaving(drawn);
        if (may_speak || joins || (is_leaving(drawn) && random_one_in(&self->source, 2))) {
            return drawn;
        }
    }
}

void turn_orders_build(builder *self, unsigned share) {
    const action *turn[LONGEST_TURN];
    for (size_t pair = share; pair < PAIRS; pair += TURN_ORDER_SHARES) {
        turn[0] = &ACTIONS[pair / COUNT_OF(ACTIONS)];
        turn[1] = &ACTIONS[pair % COUNT_OF(ACTIONS)];
        play_turn(self, HOUSE, turn, 2);
        if (pair / TURN_ORDER_SHARES % 4 != 0) {
            size_t count = (size_t)builder_between(self, 2, LONGEST_TURN);
            for (size_t i = 0; i < count; i++) {
                turn[i] = draw_action(self);
            }
            play_turn(self, (size_t)builder_between(self, 1, HOUSE), turn, count);
        }
    }
    builder_check_capacity(self);
}
