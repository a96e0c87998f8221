#include "generator/tour.h"

#include "generator/gameplay.h"

#include <stdlib.h>

enum { MOST_VISITED = 6, OUT_OF_SIGHT = 20000, IN_SIGHT = 300, UNUSED_CELL = 0xE7E7 };

static void visit(builder *self, unsigned visitor, unsigned visited, place at) {
    unsigned block = builder_block(self, MOVE_TOGETHER);
    gameplay_move(self, visitor, at);
    gameplay_send(self, visitor, COPROTO_COMBAT_HIT, visited);
    builder_end(self, block);
    block = builder_block(self, MOVE_TOGETHER);
    gameplay_send(self, visited, COPROTO_COMBAT_HIT, visitor);
    gameplay_send_transform(self, visited);
    builder_end(self, block);
}

static void visit_in_each_way(builder *self, unsigned visitor, unsigned visited) {
    place same_cell = builder_player(self, visited)->at;
    place nearby = same_cell;
    same_cell.x += same_cell.x > 0 ? -OUT_OF_SIGHT : OUT_OF_SIGHT;
    nearby.y += nearby.y > 0 ? -IN_SIGHT : IN_SIGHT;
    nearby.cell = UNUSED_CELL;
    /* Only the first visit finds the scope as old as it was. */
    bool starts_nearby = nearby.worldspace != 0 && random_one_in(&self->source, 2);
    visit(self, visitor, visited, starts_nearby ? nearby : same_cell);
    if (nearby.worldspace != 0) {
        visit(self, visitor, visited, starts_nearby ? same_cell : nearby);
    }
}

void tour_of_players(builder *self, unsigned visitor) {
    place home = builder_player(self, visitor)->at;
    player_list all = builder_present(self);
    builder_shuffle(self, all.items, all.count);
    for (size_t i = 0, visited = 0; i < all.count && visited < MOST_VISITED; i++) {
        if (all.items[i] != visitor && builder_player(self, all.items[i])->at.cell != 0) {
            visit_in_each_way(self, visitor, all.items[i]);
            visited++;
        }
    }
    if (home.cell != 0) {
        gameplay_move(self, visitor, home);
    }
    free(all.items);
}
