#include "generator/places.h"

#include <math.h>

#define MAP_EDGE 250000.0

void places_draw_map(generation *self) {
    /* Some differ only in their load-order byte or their top bit. */
    static const uint32_t FORM_IDS[] = {0x3C, 0x0100003C, 0x8000003C, 0xA1,
                                        0xA2, 0xABCDEF,   0x1E000010, 0xFFFFFFFF};
    size_t first = random_below(&self->source, COUNT_OF(FORM_IDS));
    for (size_t i = 0; i < MAP_CELLS; i++) {
        self->cells[i] = FORM_IDS[(first + i) % COUNT_OF(FORM_IDS)];
    }
    first = random_below(&self->source, COUNT_OF(FORM_IDS));
    for (size_t i = 0; i < MAP_WORLDSPACES; i++) {
        self->worldspaces[i] = FORM_IDS[(first + i) % COUNT_OF(FORM_IDS)];
    }
    self->outdoors = generation_chance(self, 2);
}

static double shifted(generation *self, double from, double by) {
    double to = from + (generation_chance(self, 2) ? by : -by);
    return fabs(to) <= MAP_EDGE ? to : 2 * from - to;
}

/* At a telling distance from some client. */
static void pick_position(generation *self, place *at) {
    double radius = coproto_interest_radius(self->limits);
    double diagonal = floor(radius / sqrt(2));
    double corner = floor(generation_scaled(self->limits, 8000));
    const double offsets[][2] = {{0, 0},
                                 {100, 0},
                                 {radius, 0},
                                 {radius, 0},
                                 {radius - 1, 0},
                                 {radius + 1, 0},
                                 {radius + 0.5, 0},
                                 {radius, 100},
                                 {diagonal, diagonal},
                                 {diagonal + 1, diagonal + 1},
                                 {corner, corner},
                                 {radius / 2 + 1, 0},
                                 {floor(generation_scaled(self->limits, 20000)), 0},
                                 {65536, 0},
                                 {46341, 46341},
                                 {123456.789, 0.015625}};
    int other = participant_pick(self, participant_is_playing);
    place from = other >= 0 ? self->participants[other].at : (place){0};
    const double *offset = RANDOM_OF(&self->source, offsets);
    bool turned = generation_chance(self, 2);
    at->x = generation_chance(self, 12) ? 0 : shifted(self, from.x, offset[turned]);
    at->y = generation_chance(self, 12) ? 0 : shifted(self, from.y, offset[!turned]);
}

place places_move_from(generation *self, place at) {
    bool is_new = at.cell == 0;
    if (is_new || generation_chance(self, 3)) {
        at.cell = self->cells[generation_chance(self, 2) ? 0 : random_below(&self->source, MAP_CELLS)];
    }
    if (is_new || generation_chance(self, 4)) {
        bool has_none = generation_chance(self, self->outdoors ? 8 : 2);
        at.worldspace = has_none ? 0 : self->worldspaces[generation_chance(self, 5)];
    }
    if (is_new || generation_chance(self, 2)) {
        pick_position(self, &at);
    }
    return at;
}
