/* A full house walks over the map in small steps, among NPCs. */
#include "generator/gameplay.h"
#include "generator/kind.h"
#include "generator/parties.h"

#include <math.h>
#include <stdlib.h>

#define CELL_WIDTH 4096.0
#define MAP_EDGE 240000.0

enum { ROUND_MILLISECONDS = 33, BRIEF_ROUNDS = 6, DIRECTIONS = 360, LEGS_TO_A_ROLL_CALL = 2 };

typedef struct {
    const char *name, *title;
    double x, y;
    int spread; /* of those who do not start at the edge of another's sight */
    int longest_step;
    unsigned legs, rounds; /* of a leg, which each walks in a straight line */
    bool shares_cells;     /* cells are squares of the map, and not each player's own */
    bool is_extra;
} plan;

/* clang-format off */
static const plan PLANS[] = {
    {"brief/origin", "A full house walks round the origin", 0, 0, 9000, 300, 3, 6, false, false},
    {"brief/north-east", "A full house creeps about in the north-east", 41000, 66000, 9000, 12, 3, 6, false, false},
    {"brief/north-west", "A full house walks in the north-west", -131072, 65536, 12000, 100, 3, 6, true, false},
    {"brief/south-west", "A full house runs in the south-west", -32768, -200000, 16000, 500, 3, 6, true, false},
    {"brief/south-east", "A full house walks in the south-east", 200000, -16384, 9000, 40, 3, 6, false, false},
    {"brief/close-together", "A full house stands close together", -3000, 3000, 700, 60, 1, 6, true, false},
    {"brief/one-spot", "A full house arrives on one spot, and walks off", 20480, -4096, 0, 200, 2, 3, true, false},
    {"long/origin", "A full house walks far, round the origin", 0, 0, 12000, 150, 6, 16, false, false},
    {"long/creeping", "A full house creeps far, in steps of a few units", -8192, 8192, 6000, 8, 4, 40, false, true},
    {"long/running", "A full house runs over the map", 0, 0, 30000, 600, 8, 12, true, true},
    {"long/dispersing", "A full house starts close together, and disperses", -70000, -70000, 500, 250, 4, 24, false, true},
};
/* clang-format on */

typedef struct {
    builder *build;
    const plan *planned;
    unsigned host;
    player_list walkers;
} scene;

/* Coordinates stay exact as 32-bit floats. */
static double to_quarters(double value) {
    return round(value * 4) / 4;
}

static double draw_angle(builder *build) {
    int degrees = random_one_in(&build->source, 3) ? 45 * builder_between(build, 0, 7)
                                                   : builder_between(build, 0, DIRECTIONS - 1);
    return degrees * M_PI / 180;
}

static void name_cell(const scene *self, unsigned who) {
    place *at = &builder_player(self->build, who)->at;
    uint32_t column = (uint32_t)floor(at->x / CELL_WIDTH + 128);
    uint32_t row = (uint32_t)floor(at->y / CELL_WIDTH + 128);
    if (at->worldspace != 0) {
        at->cell = self->planned->shares_cells ? at->worldspace << 16 | column << 8 | row : 0xE100 + who;
    }
}

/* Half start just within or beyond the sight of an earlier one, so that even tiny steps cross that edge. */
static void place_walker(scene *self, unsigned who) {
    builder *build = self->build;
    const plan *planned = self->planned;
    place at = {.x = planned->x + builder_between(build, -planned->spread, planned->spread),
                .y = planned->y + builder_between(build, -planned->spread, planned->spread),
                .worldspace = random_one_in(&build->source, 10) ? 0x0100003C : COMMONWEALTH};
    if (self->walkers.count > 0 && planned->spread > 1000 && random_one_in(&build->source, 2)) {
        place other =
            builder_player(build, self->walkers.items[random_below(&build->source, self->walkers.count)])->at;
        double angle = draw_angle(build);
        double distance =
            coproto_interest_radius(build->limits) + planned->longest_step * builder_between(build, -4, 4);
        at.x = to_quarters(fmax(-MAP_EDGE, fmin(MAP_EDGE, other.x + distance * cos(angle))));
        at.y = to_quarters(fmax(-MAP_EDGE, fmin(MAP_EDGE, other.y + distance * sin(angle))));
    }
    builder_player(build, who)->at = at;
    builder_player(build, who)->stands_still = planned->spread == 0 || who % 3 == 0;
    name_cell(self, who);
}

/* Toward or away from whoever is nearest to the edge of its sight. */
static double angle_across_edge(const scene *self, place from) {
    double angle = 0;
    double least = INFINITY;
    for (size_t i = 0; i < self->walkers.count; i++) {
        place other = builder_player(self->build, self->walkers.items[i])->at;
        double beyond =
            hypot(other.x - from.x, other.y - from.y) - coproto_interest_radius(self->build->limits);
        if (fabs(beyond) < least) {
            least = fabs(beyond);
            angle = atan2(other.y - from.y, other.x - from.x) + (beyond > 0 ? 0 : M_PI);
        }
    }
    return angle;
}

/* Some stand still, some cross an edge, and the rest keep to a heading of their own, and so get far. */
static void set_step(scene *self, unsigned who) {
    builder *build = self->build;
    player *walker = builder_player(build, who);
    int way = builder_between(build, 0, 7);
    double angle = way < 3 ? angle_across_edge(self, walker->at) : way == 3 ? draw_angle(build) : who * 2.4;
    double step = way == 7 ? 0 : self->planned->longest_step * builder_between(build, 2, 4) / 4.0;
    double dx = to_quarters(step * cos(angle));
    double dy = to_quarters(step * sin(angle));
    walker->dx = fabs(walker->at.x + dx * self->planned->rounds) > MAP_EDGE ? -dx : dx;
    walker->dy = fabs(walker->at.y + dy * self->planned->rounds) > MAP_EDGE ? -dy : dy;
}

static void send_snapshot(scene *self, unsigned entries, int spread) {
    text line = {0};
    gameplay_write_snapshot(self->build, entries, &self->walkers, spread, &line);
    gameplay_send_line(self->build, MOVE_SEND, self->host, &line);
}

static void walk_leg(scene *self) {
    builder *build = self->build;
    builder_shuffle(build, self->walkers.items, self->walkers.count);
    unsigned loop = builder_loop(build, self->planned->rounds, 0);
    for (size_t i = 0; i < self->walkers.count; i++) {
        name_cell(self, self->walkers.items[i]);
        set_step(self, self->walkers.items[i]);
        gameplay_send_transform(build, self->walkers.items[i]);
    }
    if (self->planned->rounds > BRIEF_ROUNDS) {
        builder_wait(build, ROUND_MILLISECONDS);
    }
    builder_await_owed(build);
    builder_end(build, loop);
}

static void replace_walker(scene *self) {
    for (size_t i = 0; i < self->walkers.count; i++) {
        if (self->walkers.items[i] != self->host) {
            builder_leave(self->build, self->walkers.items[i], false);
            unsigned newcomer = builder_open(self->build, MOVE_JOIN, (place){0});
            place_walker(self, newcomer);
            self->walkers.items[i] = newcomer;
            gameplay_send_transform(self->build, newcomer);
            return;
        }
    }
}

/* One player has no scope, and so shows when the relay has handled each step of the others. */
static void build_walk(builder *build, const plan *planned) {
    scene self = {.build = build, .planned = planned};
    unsigned size = builder_house_size(build) > 4 ? builder_house_size(build) : 4;
    self.host = builder_open(build, MOVE_JOIN, (place){0});
    unsigned first = builder_join_many(build, size - 1);
    unsigned watcher = first + (unsigned)random_below(&build->source, size - 1);
    for (unsigned who = first - 1; who < first + size - 1; who++) {
        unsigned walker = who < first ? self.host : who;
        if (walker != watcher) {
            place_walker(&self, walker);
            LIST_ADD(self.walkers, walker);
        }
    }
    gameplay_show_places(build);
    for (unsigned leg = 1; leg <= self.planned->legs; leg++) {
        walk_leg(&self);
        unsigned block = builder_block(build, MOVE_TOGETHER);
        send_snapshot(&self, (unsigned)builder_between(build, 1, 8), 3000);
        send_snapshot(&self, FULL_SNAPSHOT, leg % 2 == 0 ? 9000 : 3000);
        send_snapshot(&self, (unsigned)builder_between(build, 1, FULL_SNAPSHOT), 12000);
        builder_end(build, block);
        if (leg % LEGS_TO_A_ROLL_CALL == 0) {
            gameplay_roll_call(build);
        } else if (leg % 4 == 3) {
            replace_walker(&self);
        }
    }
    builder_leave(build, self.host, false);
    gameplay_roll_call(build);
    free(self.walkers.items);
}

static const struct {
    const char *name, *title;
    void (*build)(builder *build);
} PARTIES[] = {
    {"indoors", "Parties meet and part in many interiors", parties_indoors},
    {"outdoors", "Players run through parties that are just within each other's sight", parties_outdoors},
};

enum { PARTY_SEEDS = 3 };

static void build_crowd(builder *build, unsigned variant) {
    if (variant < COUNT_OF(PLANS)) {
        build_walk(build, &PLANS[variant]);
    } else {
        PARTIES[(variant - COUNT_OF(PLANS)) / PARTY_SEEDS].build(build);
    }
}

static void describe_crowd(unsigned variant, variant_header *header) {
    if (variant < COUNT_OF(PLANS)) {
        text_add_string(&header->name, PLANS[variant].name);
        text_add_string(&header->title, PLANS[variant].title);
        header->rules = "INT-2 INT-3 NPC-2 CMB-7";
        header->is_slow = PLANS[variant].rounds > BRIEF_ROUNDS;
        header->is_extra = PLANS[variant].is_extra;
    } else {
        size_t party = variant - COUNT_OF(PLANS);
        text_printf(&header->name, "parties/%s/%zu", PARTIES[party / PARTY_SEEDS].name,
                    party % PARTY_SEEDS + 1);
        text_add_string(&header->title, PARTIES[party / PARTY_SEEDS].title);
        header->rules = "INT-1 INT-2 INT-3";
        header->is_extra = true;
    }
}

const session_kind CROWDS_KIND = {"crowds", COUNT_OF(PLANS) + COUNT_OF(PARTIES) * PARTY_SEEDS, describe_crowd,
                                  build_crowd};
