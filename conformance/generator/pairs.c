/* Every event meets every condition, of the client that causes it, of one other, and of all the others. */
#include "generator/gameplay.h"
#include "generator/kind.h"
#include "generator/line_damage.h"

#include <stdlib.h>

enum { RECOVERY_MILLISECONDS = 3000, FASTEST_RATE = 2000 };

/* In the order of joining. FIRST is the heir on most relays. */
enum { HOST, FIRST, MIDDLE, FAR_AWAY, LAST, NEWCOMER, ROLES };

typedef struct {
    builder *build;
    unsigned who[ROLES];
    unsigned actor; /* a role */
    bool holds[ROLES];
    text unsent[ROLES];
    coproto_type type; /* of the condition's lines, where it has a choice */
    bool lasts;        /* the case waits for the condition to pass */
} scene;

/* Events. */

static void actor_closes(scene *self) {
    builder_leave(self->build, self->who[self->actor], false);
}

static void actor_resets(scene *self) {
    builder_leave(self->build, self->who[self->actor], true);
}

static void actor_says_hello(scene *self) {
    builder_hello(self->build, self->who[NEWCOMER]);
}

static void actor_joins_the_old_way(scene *self) {
    if (!self->build->limits->legacy_activation) {
        self->build->unfit = "it needs a relay that accepts legacy clients, which send no hello";
    }
    builder_player(self->build, self->who[NEWCOMER])->present = true;
    gameplay_send_transform(self->build, self->who[NEWCOMER]);
}

static void actor_moves(scene *self) {
    gameplay_move(self->build, self->who[self->actor], VAULT);
}

static const struct {
    const char *name, *words, *rules;
    unsigned actor;
    void (*happen)(scene *self);
} EVENTS[] = {
    {"handover", "The host closes", "HST-4 WLD-1", HOST, actor_closes},
    {"handover-by-reset", "The host resets", "HST-4 WLD-1", HOST, actor_resets},
    {"join", "A client says hello", "SES-2 INT-4", NEWCOMER, actor_says_hello},
    {"legacy-join", "A legacy client joins", "SES-3 TRN-1", NEWCOMER, actor_joins_the_old_way},
    {"leave", "A guest closes", "HST-5 TRN-1", MIDDLE, actor_closes},
    {"leave-by-reset", "A guest resets", "HST-5 TRN-1", MIDDLE, actor_resets},
    {"move", "A guest goes indoors", "INT-5 CMB-7", MIDDLE, actor_moves},
};

/* Conditions. Each surrounds the event. */

static unsigned target_of(const scene *self, unsigned role) {
    return self->who[role != self->actor ? self->actor : role == FIRST ? LAST : FIRST];
}

/* A client that has yet to join can be in no condition, so it gets into it along with its event. */
static void for_holders(scene *self, void (*act)(scene *self, unsigned role), void (*event)(scene *self)) {
    for (unsigned role = 0; role < NEWCOMER; role++) {
        if (self->holds[role]) {
            act(self, role);
        }
    }
    bool joins_in_condition = self->holds[NEWCOMER];
    unsigned block = builder_block(self->build, joins_in_condition ? MOVE_PAUSE : MOVE_TOGETHER);
    event(self);
    if (joins_in_condition) {
        act(self, NEWCOMER);
    }
    builder_end(self->build, block);
}

/* A transform takes its sender into or out of the others' sight. */
static void write_line(scene *self, unsigned role, coproto_type type, text *line) {
    player *sender = builder_player(self->build, self->who[role]);
    if (type == COPROTO_TRANSFORM && role % 2 == 1) {
        sender->at = sender->at.cell == VAULT.cell ? TOWN : VAULT;
    }
    gameplay_write(self->build, self->who[role], type, target_of(self, role), line);
}

static void begin_line(scene *self, unsigned role) {
    text line = {0};
    write_line(self, role, self->type, &line);
    size_t cut = line_pick_cut(&line, &self->build->source);
    text_add_string(&self->unsent[role], line.bytes + cut);
    line.bytes[cut] = '\0';
    gameplay_send_line(self->build, MOVE_SEND_PART, self->who[role], &line);
}

static void with_half_a_line(scene *self, void (*event)(scene *self)) {
    /* A mover's own event is a line, so the half comes after it. */
    bool follows_event = self->holds[self->actor] && event == actor_moves;
    if (follows_event) {
        unsigned block = builder_block(self->build, MOVE_PAUSE);
        event(self);
        begin_line(self, self->actor);
        builder_end(self->build, block);
    } else {
        for_holders(self, begin_line, event);
    }
    for (unsigned role = 0; role < ROLES; role++) {
        if (self->unsent[role].length > 0 && builder_player(self->build, self->who[role])->present) {
            gameplay_send_line(self->build, MOVE_SEND, self->who[role], &self->unsent[role]);
        }
        text_free(&self->unsent[role]);
    }
}

static void send_every_type(scene *self) {
    for (unsigned role = 0; role < ROLES; role++) {
        for (int i = 0; self->holds[role] && i <= COPROTO_GAMEPLAY_TYPES; i++) {
            if (builder_player(self->build, self->who[role])->present) {
                text line = {0};
                write_line(self, role, (coproto_type)(((int)self->type + i) % COPROTO_GAMEPLAY_TYPES), &line);
                gameplay_send_line(self->build, MOVE_SEND, self->who[role], &line);
            }
        }
    }
}

static void with_lines_before(scene *self, void (*event)(scene *self)) {
    unsigned block = builder_block(self->build, MOVE_PAUSE);
    send_every_type(self);
    event(self);
    if (self->holds[NEWCOMER]) {
        send_every_type(self);
    }
    builder_end(self->build, block);
}

static void with_lines_after(scene *self, void (*event)(scene *self)) {
    unsigned block = builder_block(self->build, MOVE_PAUSE);
    if (self->holds[self->actor]) {
        send_every_type(self);
    }
    event(self);
    send_every_type(self);
    builder_end(self->build, block);
}

/* Past the rate, and within what LIM-8 lets a client survive. */
static void send_burst(scene *self, unsigned role) {
    builder *build = self->build;
    unsigned rate = build->limits->packet_rate;
    if (rate > FASTEST_RATE) {
        build->unfit = "it needs a packet rate of 2,000 a second or less";
    }
    text line = {0};
    gameplay_write(build, self->who[role], COPROTO_WORLD_STATE, 0, &line);
    session_add(
        &build->made,
        (move){.kind = MOVE_BURST, .client = self->who[role], .count = rate * 5 / 4, .text = line.bytes});
    text_free(&line);
}

/* Those who are not in the condition go on playing, and what they send is owed. */
static void others_play(scene *self) {
    unsigned block = builder_block(self->build, MOVE_TOGETHER);
    for (unsigned role = 0; role < ROLES; role++) {
        unsigned who = self->who[role];
        for (coproto_type type = 0; (int)type < COPROTO_GAMEPLAY_TYPES; type++) {
            if (!self->holds[role] && builder_player(self->build, who)->present) {
                gameplay_send(self->build, who, type, self->who[role == FIRST ? LAST : FIRST]);
            }
        }
    }
    builder_end(self->build, block);
}

static void with_throttling(scene *self, void (*event)(scene *self)) {
    for_holders(self, send_burst, event);
    others_play(self);
}

static void stall(scene *self, unsigned role) {
    builder_add(self->build, MOVE_STALL, self->who[role], 0);
}

static void fill_backlog(scene *self) {
    builder *build = self->build;
    unsigned loop = builder_loop(build, self->lasts ? 16 : 8, 0);
    text line = {0};
    gameplay_write_snapshot(build, FULL_SNAPSHOT, &(player_list){&self->who[HOST], 1, 0}, 400, &line);
    gameplay_send_line(build, MOVE_SEND, self->who[HOST], &line);
    gameplay_send_transform(build, self->who[FIRST]);
    gameplay_send_transform(build, self->who[MIDDLE]);
    gameplay_send(build, self->who[LAST], COPROTO_COMBAT_HIT, self->who[HOST]);
    builder_end(build, loop);
}

static void with_stall(scene *self, void (*event)(scene *self)) {
    for (unsigned role = 0; role < ROLES; role++) {
        if (self->holds[role]) {
            stall(self, role);
        }
    }
    fill_backlog(self);
    event(self);
    if (self->holds[NEWCOMER]) {
        fill_backlog(self);
    }
    /* Later packets can replace what the event has spoiled in a backlog, or be spoiled themselves. */
    if (random_one_in(&self->build->source, 2)) {
        gameplay_roll_call(self->build);
    }
    unsigned block = builder_block(self->build, MOVE_TOGETHER);
    for (unsigned role = 0; role < ROLES; role++) {
        if (self->holds[role]) {
            builder_add(self->build, MOVE_RESUME, self->who[role], 0);
        }
    }
    builder_wait(self->build, 10);
    builder_end(self->build, block);
}

static const struct {
    const char *name, *words;
    void (*surround)(scene *self, void (*event)(scene *self));
    coproto_type type;
    bool lasts;
} CONDITIONS[] = {
    {"half-transform", "half a transform sent", with_half_a_line, COPROTO_TRANSFORM, false},
    {"half-world-state", "half a worldState sent", with_half_a_line, COPROTO_WORLD_STATE, false},
    {"half-hit", "half a hit sent", with_half_a_line, COPROTO_COMBAT_HIT, false},
    {"read-before", "lines just before it in the same read", with_lines_before, COPROTO_TRANSFORM, false},
    {"read-after", "lines just after it in the same read", with_lines_after, COPROTO_COMBAT_HIT, false},
    {"throttled", "just been throttled", with_throttling, COPROTO_WORLD_STATE, false},
    {"stalled", "stopped reading", with_stall, COPROTO_NPC_STATE, false},
    {"after-throttling", "just been throttled, and later recovered", with_throttling, COPROTO_WORLD_STATE,
     true},
    {"after-stall", "stopped reading, and later caught up", with_stall, COPROTO_NPC_STATE, true},
};

static const struct {
    const char *name, *words;
} HOLDERS[] = {{"itself", "it has"}, {"one", "one other has"}, {"all", "all others have"}};

enum { BY_ITSELF, BY_ONE, BY_ALL };

typedef struct {
    size_t event, condition, holder;
} pairing;

static pairing pairing_of(unsigned variant) {
    return (pairing){variant / COUNT_OF(HOLDERS) / COUNT_OF(CONDITIONS),
                     variant / COUNT_OF(HOLDERS) % COUNT_OF(CONDITIONS), variant % COUNT_OF(HOLDERS)};
}

static void arrive(scene *self, bool stalls) {
    builder *build = self->build;
    unsigned block = builder_block(build, MOVE_TOGETHER);
    for (unsigned role = 0; role < ROLES; role++) {
        if (role < NEWCOMER || self->actor == NEWCOMER) {
            self->who[role] =
                builder_open(build, role < NEWCOMER ? MOVE_JOIN : MOVE_OPEN, role == FAR_AWAY ? VAULT : TOWN);
            build->made.moves.items[build->made.moves.count - 1].small_buffer = stalls && self->holds[role];
            if (role < NEWCOMER) {
                gameplay_send_transform(build, self->who[role]);
            }
        } else {
            self->who[role] = block; /* which is never present */
        }
    }
    builder_await_owed(build);
    for (unsigned role = 0; role < NEWCOMER; role++) {
        gameplay_send(build, self->who[role], COPROTO_COMBAT_HIT, self->who[role == FIRST ? LAST : FIRST]);
    }
    gameplay_send(build, self->who[HOST], COPROTO_WORLD_STATE, 0);
    builder_end(build, block);
}

/* A newcomer may get what the relay kept for a leaver. */
static void build_pair(builder *build, unsigned variant) {
    pairing pair = pairing_of(variant);
    scene self = {.build = build,
                  .actor = EVENTS[pair.event].actor,
                  .type = CONDITIONS[pair.condition].type,
                  .lasts = CONDITIONS[pair.condition].lasts};
    for (unsigned role = 0; role < ROLES; role++) {
        self.holds[role] = pair.holder == BY_ITSELF ? role == self.actor
                           : pair.holder == BY_ONE  ? role == FIRST
                                                    : role != self.actor && role != NEWCOMER;
    }
    bool throttles = CONDITIONS[pair.condition].surround == with_throttling;
    arrive(&self, CONDITIONS[pair.condition].surround == with_stall);
    CONDITIONS[pair.condition].surround(&self, EVENTS[pair.event].happen);
    unsigned block = builder_block(build, MOVE_TOGETHER);
    unsigned newcomer = builder_open(build, MOVE_JOIN, TOWN);
    for (coproto_type type = 0; (int)type < COPROTO_GAMEPLAY_TYPES; type++) {
        gameplay_send(build, newcomer, type, self.who[LAST]);
    }
    builder_end(build, block);
    if (self.lasts) {
        /* Those in the condition still take a slot each. */
        unsigned first_filler = (unsigned)build->players.count;
        builder_check_capacity(build);
        builder_dismiss(build, first_filler);
        builder_wait(build, RECOVERY_MILLISECONDS);
    }
    if (self.lasts || !throttles) {
        gameplay_roll_call(build);
    }
}

static void describe_pair(unsigned variant, variant_header *header) {
    pairing pair = pairing_of(variant);
    text_printf(&header->name, "%s/%s/%s", EVENTS[pair.event].name, CONDITIONS[pair.condition].name,
                HOLDERS[pair.holder].name);
    text_printf(&header->title, "%s, while %s %s", EVENTS[pair.event].words, HOLDERS[pair.holder].words,
                CONDITIONS[pair.condition].words);
    header->rules = EVENTS[pair.event].rules;
    header->is_slow = header->is_extra = CONDITIONS[pair.condition].lasts;
}

const session_kind PAIRS_KIND = {"pairs", COUNT_OF(EVENTS) * COUNT_OF(CONDITIONS) * COUNT_OF(HOLDERS),
                                 describe_pair, build_pair};
