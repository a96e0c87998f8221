#include "generator/turnover.h"

#include "generator/gameplay.h"

#include <stdlib.h>

enum {
    PARTS = 4,
    ROUNDS = 70, /* of a part */
    NEWEST = 3,
    STAYERS = 2,
    MOST_PRESENT = 13,
    HOUSES = 12,
    MOST_PENDING = 12
};

static place draw_place(builder *self) {
    place places[] = {TOWN, TOWN, VAULT, {.x = 30000, .cell = 0xE009, .worldspace = COMMONWEALTH}};
    return RANDOM_OF(&self->source, places);
}

static unsigned any_of(builder *self, const player_list *all) {
    return all->items[random_below(&self->source, all->count)];
}

static void hit_everyone(builder *self, const player_list *all) {
    for (size_t i = 0; i < all->count; i++) {
        size_t ahead = (size_t)builder_between(self, 1, (int)all->count - 1);
        gameplay_send(self, all->items[(i + ahead) % all->count], COPROTO_COMBAT_HIT, all->items[i]);
    }
}

/* `stayers` are the first that never leave; they follow each other in number. */
static void replace_one(builder *self, unsigned stayers) {
    player_list all = builder_present(self);
    bool is_old = random_one_in(&self->source, 5);
    size_t leaver = all.count - 1 - random_below(&self->source, is_old ? all.count : NEWEST);
    if (all.items[leaver] - stayers < STAYERS) {
        leaver = all.count - 1;
    }
    builder_leave(self, all.items[leaver], random_one_in(&self->source, 4));
    unsigned newcomer = all.items[leaver] = builder_open(self, MOVE_JOIN, draw_place(self));
    gameplay_send_transform(self, newcomer);
    builder_await_owed(self);
    gameplay_send_transform(self, any_of(self, &all));
    if (is_old) {
        hit_everyone(self, &all);
    } else {
        gameplay_send(self, stayers + (unsigned)random_below(&self->source, STAYERS), COPROTO_COMBAT_HIT,
                      newcomer);
    }
    free(all.items);
}

void turnover_of_stays(builder *self, unsigned least_milliseconds) {
    unsigned size = builder_house_size(self) > 8 ? builder_house_size(self) - 2 : 6;
    size = size < MOST_PRESENT ? size : MOST_PRESENT;
    for (unsigned i = 0; i < size; i++) {
        builder_open(self, MOVE_JOIN, i % 2 == 0 ? TOWN : VAULT);
    }
    gameplay_show_places(self);
    for (unsigned part = 0; part < PARTS; part++) {
        unsigned block = builder_block(self, MOVE_TOGETHER);
        for (unsigned round = 0; round < ROUNDS; round++) {
            replace_one(self, size - 1 - STAYERS);
            builder_wait(self, least_milliseconds / ROUNDS / PARTS + 1);
            builder_await_owed(self);
        }
        builder_end(self, block);
        gameplay_roll_call(self);
    }
}

static void fill_in_any_order(builder *self, unsigned missing) {
    unsigned waiting[MOST_PENDING];
    unsigned count = missing < MOST_PENDING ? missing : MOST_PENDING;
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (unsigned i = 0; i < count; i++) {
        waiting[i] = builder_open(self, MOVE_OPEN, draw_place(self));
    }
    if (!random_one_in(&self->source, 4)) {
        builder_shuffle(self, waiting, count);
    }
    for (unsigned i = 0; i < count; i++) {
        builder_hello(self, waiting[i]);
        builder_await_owed(self);
    }
    builder_end(self, block);
}

/* On most relays the earliest to have connected is host, or its heir. */
static void thin_out(builder *self, size_t remaining, bool from_the_top) {
    player_list all = builder_present(self);
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (; all.count > remaining; all.count--) {
        size_t leaver = from_the_top ? 0 : random_below(&self->source, all.count);
        builder_leave(self, all.items[leaver], random_one_in(&self->source, 4));
        builder_await_owed(self);
        for (; leaver + 1 < all.count; leaver++) {
            all.items[leaver] = all.items[leaver + 1];
        }
    }
    builder_end(self, block);
    free(all.items);
}

void turnover_of_houses(builder *self, unsigned least_milliseconds) {
    unsigned size = builder_busy_house_size(self);
    unsigned present = (unsigned)builder_between(self, 1, 3);
    /* A `join` skips the case on a relay that has no room. */
    builder_open(self, MOVE_JOIN, TOWN);
    builder_join_many(self, size - 1);
    thin_out(self, present, true);
    for (unsigned house = 0; house < HOUSES; house++) {
        for (; present < size; present += MOST_PENDING) {
            fill_in_any_order(self, size - present);
        }
        gameplay_show_places(self);
        thin_out(self, size - (unsigned)builder_between(self, 1, (int)size / 2), false);
        if (house % 3 == 0) {
            gameplay_roll_call(self);
        }
        present = (unsigned)builder_between(self, 1, (int)size / 4);
        thin_out(self, present, true);
        builder_wait(self, least_milliseconds / HOUSES);
    }
    gameplay_roll_call(self);
    builder_check_capacity(self);
}
