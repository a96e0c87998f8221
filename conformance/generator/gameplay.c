#include "generator/gameplay.h"

#include <stdlib.h>

enum { FEW_ENTRIES = 4, NEARBY = 500 };

static void add_coordinate(text *line, const char *name, double from, double step) {
    if (step == 0) {
        text_printf(line, ",\"%s\":%.12g", name, from);
    } else {
        text_printf(line, ",\"%s\":$(%.12g%+.12g*$i)", name, from, step);
    }
}

static void add_area(text *line, place at) {
    text_printf(line, ",\"cellId\":\"%08X\"", at.cell);
    if (at.worldspace != 0) {
        text_printf(line, ",\"worldspaceId\":\"%08X\"", at.worldspace);
    }
}

static void write_transform(builder *self, const player *sender, text *line) {
    text_add_string(line, "{\"type\":\"transform\"");
    add_coordinate(line, "x", sender->at.x, sender->dx);
    add_coordinate(line, "y", sender->at.y, sender->dy);
    if (sender->stands_still) {
        text_add_string(line, ",\"z\":64,\"angleZ\":$($n/16000)");
    } else {
        text_printf(line, ",\"z\":$n,\"angleZ\":%g", builder_between(self, 0, 200) / 32.0);
    }
    add_area(line, sender->at);
    if (random_one_in(&self->source, 3)) {
        text_printf(line, ",\"aimPitch\":%g,\"turnDelta\":0.5", builder_between(self, 0, 64) / 64.0);
    }
    text_add_string(line, "}");
}

static void write_world_state(builder *self, text *line) {
    text_printf(line, "{\"type\":\"worldState\",\"gameHour\":%g,\"gameDaysPassed\":$n",
                builder_between(self, 0, 96) / 4.0);
    if (random_one_in(&self->source, 2)) {
        text_printf(line, ",\"weatherFormId\":\"%08X\"", builder_between(self, 0x2B520, 0x2B52F));
    }
    text_add_string(line, random_one_in(&self->source, 3) ? ",\"timeSync\":true}" : "}");
}

static void write_hit(builder *self, unsigned target, const char *sequence, text *line) {
    text_printf(line, "{\"type\":\"combatHit\",\"targetPlayerId\":@%u,\"sequence\":%s,\"damage\":$($n/1000)",
                target, sequence);
    text_add_string(line, random_one_in(&self->source, 3) ? ",\"weaponFormId\":\"00004822\"}" : "}");
}

static void write_new_hit(builder *self, player *sender, unsigned target, text *line) {
    char *sequence = self->loop_rounds == 0 || sender->is_visitor
                         ? string_printf("%u", ++sender->sequence)
                         : string_printf("$(%u+%d*($i-1))", sender->sequence + ++sender->hits_this_round,
                                         MOST_HITS_A_ROUND);
    write_hit(self, target, sequence, line);
    free(sequence);
}

/* The same NPCs come back in each snapshot, in another order and another state. */
static void write_entry(builder *self, unsigned index, place near, int spread, text *line) {
    unsigned npc = (index * 37 + self->snapshots * 5) % (2 * FULL_SNAPSHOT);
    near = near.cell != 0 ? near : VAULT;
    /* Out of sight of the middle, an outdoor entry is in a cell of its own. */
    near.cell = near.worldspace != 0 && spread > NEARBY && npc % 8 != 0 ? 0xD000 + npc : near.cell;
    text_printf(line, "{\"sourceFormId\":\"%08X\"", (npc % 3) << 24 | (0x1A000 + npc / 3));
    add_area(line, near);
    add_coordinate(line, "x", near.x + builder_between(self, -spread, spread) + 0.25, 0);
    add_coordinate(line, "y", near.y + builder_between(self, -spread, spread) + 0.75, 0);
    text_printf(line, ",\"z\":$($n+%g),\"angleZ\":%g", index / 64.0, builder_between(self, 0, 400) / 64.0);
    if (npc % 5 != 0) {
        text_printf(line, ",\"npcId\":%u,\"baseFormId\":\"%08X\",\"isDead\":%s", 1 + npc, 0x20000 + npc % 7,
                    random_one_in(&self->source, 4) ? "true" : "false");
    }
    text_add_string(line, "}");
}

void gameplay_write_snapshot(builder *self, unsigned entries, const player_list *near, int spread,
                             text *line) {
    self->snapshots++;
    text_add_string(line, "{\"type\":\"npcState\",\"npcs\":[");
    for (unsigned i = 0; i < entries; i++) {
        text_add_string(line, i > 0 ? "," : "");
        write_entry(self, i, builder_player(self, near->items[(i + self->snapshots) % near->count])->at,
                    spread, line);
    }
    text_add_string(line, "]}");
}

/* Each spot has one that moves too, so that no two copies are alike. */
void gameplay_write_standing_npcs(builder *self, const place *spots, unsigned count, text *line) {
    text_add_string(line, "{\"type\":\"npcState\",\"npcs\":[");
    for (unsigned i = 0; i < 2 * count; i++) {
        text_printf(line, "%s{\"sourceFormId\":\"%08X\"", i > 0 ? "," : "", 0x2A000 + i);
        add_area(line, spots[i / 2]);
        text_printf(line, ",\"x\":%d,\"y\":%d,\"z\":%s,\"angleZ\":1,\"isDead\":%s}", (int)spots[i / 2].x,
                    (int)spots[i / 2].y, i % 2 == 0 ? "64" : "$n",
                    random_one_in(&self->source, 3) ? "true" : "false");
    }
    text_add_string(line, "]}");
}

void gameplay_write(builder *self, unsigned who, coproto_type type, unsigned target, text *line) {
    if (type == COPROTO_TRANSFORM) {
        write_transform(self, builder_player(self, who), line);
    } else if (type == COPROTO_WORLD_STATE) {
        write_world_state(self, line);
    } else if (type == COPROTO_COMBAT_HIT) {
        write_new_hit(self, builder_player(self, who), target, line);
    } else {
        unsigned near[] = {who, target};
        gameplay_write_snapshot(self, FEW_ENTRIES, &(player_list){near, COUNT_OF(near), 0}, NEARBY, line);
    }
}

void gameplay_send_line(builder *self, move_kind kind, unsigned who, text *line) {
    session_add(&self->made, (move){.kind = kind, .client = who, .text = line->bytes});
    text_free(line);
}

void gameplay_send(builder *self, unsigned who, coproto_type type, unsigned target) {
    if (type != COPROTO_TRANSFORM || builder_player(self, who)->at.cell != 0) {
        text line = {0};
        gameplay_write(self, who, type, target, &line);
        gameplay_send_line(self, MOVE_SEND, who, &line);
    }
}

void gameplay_send_transform(builder *self, unsigned who) {
    gameplay_send(self, who, COPROTO_TRANSFORM, who);
}

void gameplay_move(builder *self, unsigned who, place to) {
    builder_player(self, who)->at = to;
    gameplay_send_transform(self, who);
}

void gameplay_send_old_hit(builder *self, unsigned who, unsigned target) {
    text line = {0};
    write_hit(self, target, "1", &line);
    gameplay_send_line(self, MOVE_SEND, who, &line);
}

void gameplay_show_places(builder *self) {
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (unsigned who = 0; who < block; who++) {
        if (builder_player(self, who)->present) {
            gameplay_send_transform(self, who);
        }
    }
    builder_end(self, block);
}

/* Transforms come last, since they would mend a scope that the relay had lost. */
void gameplay_roll_call(builder *self) {
    player_list all = builder_present(self);
    builder_shuffle(self, all.items, all.count);
    unsigned block = builder_block(self, MOVE_TOGETHER);
    for (size_t i = 0; i < all.count; i++) {
        unsigned who = all.items[i];
        unsigned next = all.items[(i + 1) % all.count];
        if (builder_player(self, who)->sequence > 0 && next != who) {
            gameplay_send_old_hit(self, who, next);
        }
        for (size_t ahead = 1; ahead < all.count && ahead <= MOST_HITS_A_ROUND; ahead++) {
            gameplay_send(self, who, COPROTO_COMBAT_HIT, all.items[(i + ahead) % all.count]);
        }
        gameplay_send(self, who, COPROTO_WORLD_STATE, next);
        gameplay_send(self, who, COPROTO_NPC_STATE, next);
    }
    builder_end(self, block);
    free(all.items);
    gameplay_show_places(self);
}
