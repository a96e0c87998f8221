/* Well-formed packets whose values lie where a relay has to decide something. */
#include "explore/stage.h"

#include <math.h>

#define RADIUS 8192.0
#define MAP_EDGE 250000.0

void stage_draw_map(stage *self) {
    /* Some differ only in their load-order byte or their top bit. */
    static const uint32_t FORM_IDS[] = {0x3C, 0x0100003C, 0x8000003C, 0xA1,
                                        0xA2, 0xABCDEF,   0x1E000010, 0xFFFFFFFF};
    size_t first = random_below(&self->source, COUNT_OF(FORM_IDS));
    for (size_t i = 0; i < STAGE_CELLS; i++) {
        self->cells[i] = FORM_IDS[(first + i) % COUNT_OF(FORM_IDS)];
    }
    first = random_below(&self->source, COUNT_OF(FORM_IDS));
    for (size_t i = 0; i < STAGE_WORLDSPACES; i++) {
        self->worldspaces[i] = FORM_IDS[(first + i) % COUNT_OF(FORM_IDS)];
    }
    self->outdoors = stage_chance(self, 2);
}

static double shifted(stage *self, double from, double by) {
    double to = from + (stage_chance(self, 2) ? by : -by);
    return fabs(to) <= MAP_EDGE ? to : 2 * from - to;
}

/* At a telling distance from some client. */
static void pick_position(stage *self, place *at) {
    static const double OFFSETS[][2] = {
        {0, 0},          {100, 0},        {RADIUS, 0},       {RADIUS, 0},
        {RADIUS - 1, 0}, {RADIUS + 1, 0}, {RADIUS + 0.5, 0}, {RADIUS, 100},
        {5792, 5792},    {5793, 5793},    {8000, 8000},      {4097, 0},
        {20000, 0},      {65536, 0},      {46341, 46341},    {123456.789, 0.015625}};
    int other = stage_pick(self, actor_is_playing);
    place from = other >= 0 ? self->actors[other].at : (place){0};
    const double *offset = RANDOM_OF(&self->source, OFFSETS);
    bool turned = stage_chance(self, 2);
    at->x = stage_chance(self, 12) ? 0 : shifted(self, from.x, offset[turned]);
    at->y = stage_chance(self, 12) ? 0 : shifted(self, from.y, offset[!turned]);
}

/* Changes some of the three parts of a scope, and keeps the others. */
static place move_from(stage *self, place at) {
    bool is_new = at.cell == 0;
    if (is_new || stage_chance(self, 3)) {
        at.cell = self->cells[stage_chance(self, 2) ? 0 : random_below(&self->source, STAGE_CELLS)];
    }
    if (is_new || stage_chance(self, 4)) {
        bool has_none = stage_chance(self, self->outdoors ? 8 : 2);
        at.worldspace = has_none ? 0 : self->worldspaces[stage_chance(self, 5)];
    }
    if (is_new || stage_chance(self, 2)) {
        pick_position(self, &at);
    }
    return at;
}

static void add_form_id(stage *self, draft *packet, const char *name, uint32_t value) {
    if (stage_chance(self, self->odds.spelled * 8)) {
        draft_add(packet, name, "\"%X\"", value);
    } else {
        draft_add(packet, name, stage_chance(self, self->odds.spelled) ? "\"%08x\"" : "\"%08X\"", value);
    }
}

static void add_place(stage *self, draft *packet, place at) {
    static const char *const HEIGHTS[] = {"$n", "$n", "$n", "-$n", "0"};
    static const char *const ANGLES[] = {"0", "0", "1", "3.1415927", "6.28"};
    draft_add(packet, "x", "%.12g", at.x);
    draft_add(packet, "y", "%.12g", at.y);
    draft_add(packet, "z", "%s", RANDOM_OF(&self->source, HEIGHTS));
    draft_add(packet, "angleZ", "%s", RANDOM_OF(&self->source, ANGLES));
    add_form_id(self, packet, "cellId", at.cell);
    if (at.worldspace != 0) {
        add_form_id(self, packet, "worldspaceId", at.worldspace);
    } else if (stage_chance(self, 2)) {
        draft_add(packet, "worldspaceId", "\"\"");
    }
}

static void add_client_time(stage *self, draft *packet) {
    if (stage_chance(self, 4)) {
        draft_add(packet, "clientTime", "%zu.301", 1780212000 + random_below(&self->source, 100));
    }
}

static void add_transform(stage *self, actor *sender, draft *packet) {
    static const char *const NAMES[] = {"animationDirection", "aimPitch", "turnDelta"};
    static const char *const VALUES[] = {"0", "1", "0.25", "0.5", "-90"};
    sender->at = self->stands_still ? sender->at : move_from(self, sender->at);
    add_place(self, packet, sender->at);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (stage_chance(self, 8)) {
            draft_add(packet, NAMES[i], "%s", RANDOM_OF(&self->source, VALUES));
        }
    }
    add_client_time(self, packet);
}

static void add_entry(stage *self, actor *sender, size_t number, text *out) {
    draft entry = {0};
    int neighbour = stage_pick(self, actor_is_playing);
    add_form_id(self, &entry, "sourceFormId", 0x1000 + (uint32_t)number);
    add_place(self, &entry, move_from(self, neighbour >= 0 ? self->actors[neighbour].at : sender->at));
    if (stage_chance(self, 4)) {
        draft_add(&entry, "npcId", "%zu", number + 1);
    }
    if (stage_chance(self, 3)) {
        add_form_id(self, &entry, "baseFormId", 0x2000);
    }
    if (stage_chance(self, 4)) {
        draft_add(&entry, "isDead", stage_chance(self, 3) ? "false" : "true");
    }
    if (stage_chance(self, self->odds.stranger * 3)) {
        sender->touchy |= !draft_add_stranger(&entry, &self->source);
    }
    if (stage_chance(self, self->odds.odd * 2)) {
        sender->touchy = true;
        draft_near_miss(&entry, &self->source);
    }
    draft_finish(&entry, out, NULL);
}

static void add_snapshot(stage *self, actor *sender, draft *packet) {
    static const size_t COUNTS[] = {0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 8};
    size_t count = stage_chance(self, 60) ? 64 : RANDOM_OF(&self->source, COUNTS);
    text entries = {0};
    for (size_t i = 0; i < count; i++) {
        text_add_string(&entries, i > 0 ? "," : "");
        add_entry(self, sender, i, &entries);
    }
    draft_add(packet, "npcs", "[%s]", text_string(&entries));
    add_client_time(self, packet);
    text_free(&entries);
}

static void add_world(stage *self, draft *packet) {
    static const char *const HOURS[] = {"12", "12", "0", "24", "23.999", "6.5", "14.123456"};
    static const char *const DAYS[] = {"$n", "$n", "$n", "$($n+0.25)", "0", "100000"};
    draft_add(packet, "gameHour", "%s", RANDOM_OF(&self->source, HOURS));
    draft_add(packet, "gameDaysPassed", "%s", RANDOM_OF(&self->source, DAYS));
    if (stage_chance(self, 2)) {
        draft_add(packet, "weatherFormId", stage_chance(self, 4) ? "\"\"" : "\"%08X\"",
                  self->cells[self->made->moves.count % 2]);
    }
    if (stage_chance(self, 2)) {
        draft_add(packet, "timeSync", stage_chance(self, 2) ? "true" : "false");
    }
    add_client_time(self, packet);
}

static void add_hit(stage *self, actor *sender, draft *packet) {
    /* Repeats and steps back, and leaps past what 16 bits or a float can count. */
    static const int64_t STEPS[] = {1, 1, 1, 1, 1, 1, 2, 10, 0, 0, -1, -1, -5, 65536, 16777216};
    static const char *const DAMAGES[] = {"10", "10", "1", "100", "12.5", "33.333333"};
    int target = stage_pick(self, stage_chance(self, 5) ? actor_is_any : actor_is_playing);
    if (target >= 0 && sender == &self->actors[target] && !stage_chance(self, 4)) {
        target = stage_pick(self, actor_is_playing);
    }
    target = self->victim >= 0 ? self->victim : target;
    draft_add(packet, "targetPlayerId", target < 0 || stage_chance(self, 30) ? "1999999999" : "@%d", target);
    int64_t sequence = sender->sequence + RANDOM_OF(&self->source, STEPS);
    sender->sequence = sequence > 0 && sequence < INT32_MAX ? (uint32_t)sequence : 1;
    draft_add(packet, "sequence", "%u", sender->sequence);
    draft_add(packet, "damage", "%s", RANDOM_OF(&self->source, DAMAGES));
    if (stage_chance(self, 3)) {
        draft_add(packet, "weaponFormId", "\"%08X\"", RANDOM_OF(&self->source, self->cells));
    }
}

static void add_some_id(stage *self, draft *packet, const char *name) {
    int named = self->host >= 0 && stage_chance(self, 2) ? self->host : stage_pick(self, actor_is_any);
    draft_add(packet, name, named >= 0 && !self->actors[named].is_extra ? "@%d" : "1", named);
}

void stage_draft(stage *self, int who, coproto_type type, draft *packet) {
    actor *sender = &self->actors[who];
    draft_add(packet, "type", "\"%s\"", type == COPROTO_UNKNOWN_TYPE ? "emote" : coproto_type_name(type));
    if (type == COPROTO_TRANSFORM) {
        add_transform(self, sender, packet);
    } else if (type == COPROTO_NPC_STATE) {
        add_snapshot(self, sender, packet);
    } else if (type == COPROTO_WORLD_STATE) {
        add_world(self, packet);
    } else if (type == COPROTO_COMBAT_HIT) {
        add_hit(self, sender, packet);
    } else if (type == COPROTO_HELLO) {
        draft_add(packet, "protocolVersion", "2");
    } else if (type == COPROTO_WORLD_STATE_HOST) {
        add_some_id(self, packet, "worldStateHostPlayerId");
    } else if (type == COPROTO_SESSION_ENDED) {
        draft_add(packet, "code", "\"kicked\"");
    }
    if (type == COPROTO_WELCOME || type == COPROTO_DISCONNECT || stage_chance(self, self->odds.forged)) {
        add_some_id(self, packet, "playerId");
    }
    if (stage_chance(self, self->odds.forged)) {
        draft_add(packet, "serverTime", "1234.5");
    }
}
