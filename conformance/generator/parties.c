#include "generator/parties.h"

#include "generator/gameplay.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROUNDS = 48,
    MOVERS = 3, /* in a round */
    ROUND_MILLISECONDS = 40,
    CAMPS = 4,
    CAMP_SHORTFALL = 292,  /* of the radius, in the distance from one camp to the next */
    FARTHEST_CAMP = 48000, /* so that the last one is still on the map */
    CAMP_WIDTH = 80,
    LONGEST_RUN = 900,
    ROUNDS_TO_A_SNAPSHOT = 8,
    HERDS = 4,
    HERD_WIDTH = 500
};

typedef struct {
    builder *build;
    player_list all;
    place camps[CAMPS];
    unsigned camp_of[LARGEST_BUSY_HOUSE];
} scene;

static unsigned any_player(scene *self) {
    return self->all.items[random_below(&self->build->source, self->all.count)];
}

/* Each returns the next place of the player with that index. */
typedef place way_of_moving(scene *self, size_t index);

static place next_room(scene *self, size_t index) {
    (void)index;
    builder *build = self->build;
    place other = builder_player(build, any_player(self))->at;
    return other.cell != 0 && !random_one_in(&build->source, 3)
               ? other
               : (place){.cell = (uint32_t)builder_between(build, 1, 0x3FFFFFF)};
}

static place next_stand(scene *self, size_t index) {
    builder *build = self->build;
    bool is_new = builder_player(build, self->all.items[index])->at.cell == 0;
    if (is_new || random_one_in(&build->source, 8)) {
        self->camp_of[index] = (unsigned)random_below(&build->source, CAMPS);
    }
    int reach = !is_new && random_one_in(&build->source, 2) ? LONGEST_RUN : CAMP_WIDTH;
    place at = self->camps[self->camp_of[index]];
    at.x += builder_between(build, -reach, reach);
    at.y += builder_between(build, -reach, reach);
    at.cell = 0xE100 + (uint32_t)index;
    return at;
}

/* The others speak in a new order after each move, since their own transforms may mend an index. */
static void play_round(scene *self, way_of_moving *next_place) {
    builder *build = self->build;
    unsigned block = builder_block(build, MOVE_TOGETHER);
    for (unsigned i = 0; i < MOVERS; i++) {
        size_t index = random_below(&build->source, self->all.count);
        gameplay_move(build, self->all.items[index], next_place(self, index));
    }
    builder_wait(build, ROUND_MILLISECONDS);
    builder_end(build, block);
    player_list speakers = builder_present(build);
    builder_shuffle(build, speakers.items, speakers.count);
    block = builder_block(build, MOVE_TOGETHER);
    for (size_t i = 0; i < speakers.count / 2; i++) {
        gameplay_send_transform(build, speakers.items[i]);
    }
    builder_end(build, block);
    free(speakers.items);
}

/* Many NPCs share a cell, so the edge of somebody's sight runs through a herd. */
static void send_herds(scene *self, unsigned host) {
    unsigned herders[HERDS];
    for (size_t i = 0; i < HERDS; i++) {
        herders[i] = any_player(self);
    }
    text line = {0};
    gameplay_write_snapshot(self->build, FULL_SNAPSHOT, &(player_list){herders, HERDS, 0}, HERD_WIDTH, &line);
    gameplay_send_line(self->build, MOVE_SEND, host, &line);
}

/* The host is out of sight, which makes a stray NPC a breach of NPC-2. The last player has no scope, and so
 * shows when the relay has handled each move. */
static void play(scene *self, way_of_moving *next_place) {
    builder *build = self->build;
    unsigned size = builder_busy_house_size(build);
    unsigned host = builder_open(build, MOVE_JOIN, VAULT);
    unsigned first = builder_join_many(build, size - 1);
    for (unsigned i = 0; i + 2 < size; i++) {
        LIST_ADD(self->all, first + i);
        builder_player(build, first + i)->at = next_place(self, i);
    }
    gameplay_show_places(build);
    for (unsigned round = 0; round < ROUNDS; round++) {
        play_round(self, next_place);
        if (round % ROUNDS_TO_A_SNAPSHOT == 0) {
            send_herds(self, host);
        }
    }
    gameplay_roll_call(build);
    free(self->all.items);
}

void parties_indoors(builder *build) {
    play(&(scene){.build = build}, next_room);
}

void parties_outdoors(builder *build) {
    scene self = {.build = build};
    place camp = {.x = builder_between(build, -100000, 100000),
                  .y = builder_between(build, -100000, 100000),
                  .worldspace = COMMONWEALTH};
    double distance = fmin(coproto_interest_radius(build->limits), FARTHEST_CAMP) - CAMP_SHORTFALL;
    int heading = builder_between(build, 0, 7);
    for (unsigned i = 0; i < CAMPS; i++, heading += builder_between(build, -1, 1)) {
        self.camps[i] = camp;
        camp.x += round(distance * cos(heading * M_PI / 4));
        camp.y += round(distance * sin(heading * M_PI / 4));
    }
    play(&self, next_stand);
}
