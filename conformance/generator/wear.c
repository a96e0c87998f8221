/* One relay process sees hundreds of joins, megabytes on a connection, or hundreds of rejections. */
#include "generator/gameplay.h"
#include "generator/kind.h"
#include "generator/tour.h"
#include "generator/turnover.h"

#include <stdlib.h>

enum {
    VISITORS = 4,      /* in a round */
    VISIT_ROUNDS = 40, /* in a part, which a roll call follows */
    NEW_NPCS = 14,     /* in a round */
    ROUND_MILLISECONDS = 14,
    LEAST_MILLISECONDS = 3200 /* of a case, which so stays out of a quick run */
};

typedef enum { CLOSES, RESETS, LEAVES_MID_LINE, SENDS_JUNK, STAYS_PENDING, IS_LEGACY, IS_REFUSED } visit;

typedef struct plan {
    const char *name, *title, *rules;
    void (*build)(builder *self, const struct plan *planned);
    visit ways[VISITORS];
    unsigned parts;
    bool is_extra;
} plan;

static void enter(builder *self, unsigned who, visit way) {
    if (way == IS_LEGACY && self->limits->legacy_activation) {
        builder_player(self, who)->present = true;
    } else if (way != STAYS_PENDING) {
        builder_hello(self, who);
    }
    if (way != STAYS_PENDING) {
        gameplay_send_transform(self, who);
    }
}

static void depart(builder *self, unsigned who, visit way) {
    if (way == LEAVES_MID_LINE) {
        session_add(&self->made,
                    (move){.kind = MOVE_SEND_PART, .client = who, .text = "{\"type\":\"transform\",\"x\":1"});
    }
    if (way == SENDS_JUNK) {
        session_add(&self->made,
                    (move){.kind = MOVE_SEND, .client = who, .text = "{\"type\":\"transform\",\"x\":"});
    }
    builder_leave(self, who, way == RESETS);
}

/* Each visitor is owed something, and owes the residents something. */
static void add_visits(builder *self, const visit *ways, const player_list *residents, unsigned pause) {
    unsigned loop = builder_loop(self, VISIT_ROUNDS, 0);
    unsigned first = loop + 1;
    for (unsigned i = 0; i < VISITORS; i++) {
        builder_open(self, MOVE_DIAL, i == 2 ? VAULT : TOWN);
        enter(self, first + i, ways[i]);
    }
    for (unsigned i = 0; i < VISITORS; i++) {
        builder_add(self, MOVE_AWAIT_WELCOME, first + i, 0);
    }
    builder_await_owed(self);
    for (unsigned i = 0; i < VISITORS; i++) {
        if (ways[i] != STAYS_PENDING && ways[i] != IS_REFUSED) {
            gameplay_send(self, first + i, COPROTO_COMBAT_HIT, residents->items[i % residents->count]);
        }
    }
    gameplay_send(self, residents->items[0], COPROTO_WORLD_STATE, 0);
    gameplay_send_transform(self, residents->items[1]);
    gameplay_send(self, residents->items[2], COPROTO_COMBAT_HIT, first + self->made.moves.count % 2);
    builder_await_owed(self);
    for (unsigned i = 0; i < VISITORS; i++) {
        depart(self, first + (i + 1) % VISITORS, ways[(i + 1) % VISITORS]);
    }
    builder_wait(self, pause);
    builder_await_owed(self);
    builder_end(self, loop);
}

static void settle_in(builder *self, unsigned count) {
    builder_open(self, MOVE_JOIN, TOWN);
    unsigned first = builder_join_many(self, count - 1);
    for (unsigned i = 0; i + 1 < count; i++) {
        builder_player(self, first + i)->at = i < 3 ? TOWN : (place){.cell = 0xB0 + i};
    }
    gameplay_show_places(self);
}

/* The newest resident makes way for another after each part, so that their ids lie far apart. */
static void wear_by_visits(builder *self, const plan *planned) {
    const visit *ways = planned->ways;
    bool is_full = ways[0] == IS_REFUSED;
    if (is_full && builder_house_size(self) != self->limits->max_players) {
        self->unfit =
            "it fills the relay, and needs its capacity, of 70 or fewer; give that with --max-players";
    }
    unsigned house = builder_house_size(self);
    settle_in(self, is_full && house > 3 ? house : 3);
    unsigned first = builder_join_many(self, is_full ? 0 : VISITORS);
    for (unsigned i = 0; !is_full && i < VISITORS; i++) {
        builder_leave(self, first + i, false);
    }
    for (unsigned part = 0; part < planned->parts; part++) {
        player_list residents = builder_present(self);
        add_visits(self, ways, &residents, LEAST_MILLISECONDS / VISIT_ROUNDS / planned->parts);
        if (part % 2 == 1) {
            builder_leave(self, residents.items[2], false);
            gameplay_send_transform(self, builder_open(self, MOVE_JOIN, TOWN));
        }
        gameplay_roll_call(self);
        free(residents.items);
    }
    if (!is_full) {
        tour_of_players(self, builder_open(self, MOVE_JOIN, (place){0}));
    }
    builder_leave(self, 0, false);
    gameplay_roll_call(self);
    builder_check_capacity(self);
}

static void wear_by_handovers(builder *self, const plan *planned) {
    (void)planned;
    unsigned loop = builder_loop(self, 100, 0);
    unsigned host = builder_open(self, MOVE_JOIN, TOWN);
    unsigned guests[] = {builder_open(self, MOVE_DIAL, TOWN), builder_open(self, MOVE_DIAL, TOWN)};
    enter(self, guests[0], CLOSES);
    enter(self, guests[1], CLOSES);
    builder_await_owed(self);
    builder_leave(self, host, false);
    builder_wait(self, LEAST_MILLISECONDS / 100);
    builder_await_owed(self);
    for (size_t i = 0; i < COUNT_OF(guests); i++) {
        gameplay_send(self, guests[i], COPROTO_WORLD_STATE, 0);
    }
    builder_await_owed(self);
    builder_leave(self, guests[0], true);
    builder_await_owed(self);
    builder_leave(self, guests[1], false);
    builder_end(self, loop);
    settle_in(self, 3);
    gameplay_roll_call(self);
    builder_check_capacity(self);
}

/* Sends a packet from after its opening brace, and then `after`. */
static void send_rest_of_hit(builder *self, move_kind kind, const unsigned *who, const char *after) {
    text whole = {0};
    text rest = {0};
    gameplay_write(self, who[1], COPROTO_COMBAT_HIT, who[2], &whole);
    text_printf(&rest, "%s%s", whole.bytes + 1, after);
    gameplay_send_line(self, kind, who[1], &rest);
    text_free(&whole);
}

/* No write of one sender ends with a line, so the relay's buffer for it is never empty. The padding is
 * inside its packets, so that a lost part costs one. */
static void wear_by_bytes_sent(builder *self, const plan *planned) {
    settle_in(self, 3);
    player_list all = builder_present(self);
    for (unsigned part = 0; part < planned->parts; part++) {
        char *next_start = string_printf("\n{$(pad %u)", 59000 + 1001 * part);
        session_add(&self->made, (move){.kind = MOVE_SEND_PART, .client = all.items[1], .text = "{"});
        unsigned loop = builder_loop(self, 75, 0);
        text line = {0};
        gameplay_write_snapshot(self, FULL_SNAPSHOT >> part, &all, 400, &line);
        gameplay_send_line(self, MOVE_SEND, all.items[0], &line);
        send_rest_of_hit(self, MOVE_SEND_PART, all.items, next_start);
        gameplay_write(self, all.items[2], COPROTO_TRANSFORM, 0, &line);
        text_printf(&line, "$(pad %u)", 1500 << part);
        gameplay_send_line(self, MOVE_SEND, all.items[2], &line);
        builder_wait(self, ROUND_MILLISECONDS);
        builder_end(self, loop);
        send_rest_of_hit(self, MOVE_SEND, all.items, "");
        gameplay_roll_call(self);
        free(next_start);
    }
    free(all.items);
}

/* Padding is not forwarded, so it takes full snapshots. Reliable packets among them show any loss. */
static void wear_by_bytes_received(builder *self, const plan *planned) {
    settle_in(self, 2);
    player_list all = builder_present(self);
    for (unsigned part = 0; part < planned->parts; part++) {
        unsigned loop = builder_loop(self, 125, 0);
        for (unsigned i = 0; i < 3; i++) {
            text line = {0};
            gameplay_write_snapshot(self, FULL_SNAPSHOT, &all, 400, &line);
            gameplay_send_line(self, MOVE_SEND, all.items[0], &line);
        }
        gameplay_send(self, all.items[0], part % 2 == 0 ? COPROTO_WORLD_STATE : COPROTO_COMBAT_HIT,
                      all.items[1]);
        builder_wait(self, 3 * ROUND_MILLISECONDS);
        builder_end(self, loop);
        gameplay_roll_call(self);
    }
    free(all.items);
}

/* A player for each reason, so that its rejections come in a row. */
static void wear_by_rejections(builder *self, const plan *planned) {
    (void)planned;
    enum { NOT_HOST = 1, NOT_HOST_EITHER, TARGET_GONE, OUT_OF_RANGE, OLD_SEQUENCE, BAD_VALUE, PLAYERS };
    settle_in(self, PLAYERS);
    player_list all = builder_present(self);
    const unsigned *who = all.items;
    gameplay_move(self, who[OLD_SEQUENCE], TOWN);
    unsigned gone = builder_open(self, MOVE_JOIN, TOWN);
    gameplay_roll_call(self);
    gameplay_send(self, who[OLD_SEQUENCE], COPROTO_COMBAT_HIT, who[0]);
    builder_leave(self, gone, false);
    unsigned loop = builder_loop(self, 320, 0);
    gameplay_send(self, who[NOT_HOST], COPROTO_WORLD_STATE, 0);
    gameplay_send(self, who[NOT_HOST_EITHER], COPROTO_NPC_STATE, who[0]);
    gameplay_send(self, who[TARGET_GONE], COPROTO_COMBAT_HIT, gone);
    gameplay_send(self, who[OUT_OF_RANGE], COPROTO_COMBAT_HIT, who[0]);
    gameplay_send_old_hit(self, who[OLD_SEQUENCE], who[0]);
    session_add(
        &self->made,
        (move){.kind = MOVE_SEND, .client = who[BAD_VALUE], .text = "{\"type\":\"transform\",\"x\":$n}"});
    builder_wait(self, ROUND_MILLISECONDS);
    builder_end(self, loop);
    gameplay_move(self, who[OUT_OF_RANGE], TOWN);
    gameplay_roll_call(self);
    builder_leave(self, who[0], false);
    gameplay_roll_call(self);
    free(all.items);
}

static void wear_by_turnover(builder *self, const plan *planned) {
    (void)planned;
    turnover_of_stays(self, LEAST_MILLISECONDS);
}

static void wear_by_full_houses(builder *self, const plan *planned) {
    (void)planned;
    turnover_of_houses(self, LEAST_MILLISECONDS);
}

/* Ids that are new in each round: a round's number is also a hex number. */
static void add_novelties(builder *self, const unsigned *who, unsigned travellers, unsigned part) {
    text line = {0};
    for (unsigned i = 0; i < travellers; i++) {
        text_printf(&line,
                    "{\"type\":\"transform\",\"x\":$(%d+200*$i),\"y\":%u,\"z\":$n,\"angleZ\":0,"
                    "\"cellId\":\"001%u%u$(100+$i)\"",
                    -60000 + 30000 * (int)part, 20000 * (i + 1), i, part);
        text_printf(&line,
                    i == 0   ? ",\"worldspaceId\":\"0020%u$(100+$i)\"}"
                    : i == 1 ? "}"
                             : ",\"worldspaceId\":\"0000003C\"}",
                    part);
        gameplay_send_line(self, MOVE_SEND, who[1 + i], &line);
    }
    text_add_string(&line, "{\"type\":\"npcState\",\"npcs\":[");
    for (unsigned i = 0; i < NEW_NPCS; i++) {
        text_printf(
            &line,
            "%s{\"sourceFormId\":\"0%02X0%u$(100+$i)\",\"cellId\":\"0000E001\",\"x\":0,\"y\":0,\"z\":%u,"
            "\"angleZ\":0,\"baseFormId\":\"0030%u$(100+$i)\"}",
            i > 0 ? "," : "", i, part, i, part);
    }
    text_add_string(&line, "]}");
    gameplay_send_line(self, MOVE_SEND, who[0], &line);
    text_printf(&line,
                "{\"type\":\"worldState\",\"gameHour\":$($i/"
                "4),\"gameDaysPassed\":$n,\"weatherFormId\":\"0040%u$(100+$i)\"}",
                part);
    gameplay_send_line(self, MOVE_SEND, who[0], &line);
}

/* Two players stay where they are and never say so again, while the host's transforms show their scopes. */
static void wear_by_travels(builder *self, const plan *planned) {
    enum { TRAVELLERS = 4 };
    settle_in(self, 1 + TRAVELLERS + 2);
    player_list all = builder_present(self);
    gameplay_move(self, all.items[1 + TRAVELLERS], TOWN);
    for (unsigned part = 0; part < planned->parts; part++) {
        unsigned loop = builder_loop(self, 80, 0);
        add_novelties(self, all.items, TRAVELLERS, part);
        gameplay_send_transform(self, all.items[0]);
        builder_wait(self, 3 * ROUND_MILLISECONDS);
        builder_end(self, loop);
    }
    tour_of_players(self, all.items[1]);
    gameplay_roll_call(self);
    free(all.items);
}

/* clang-format off */
static const plan PLANS[] = {
    {"visitors/mixed", "800 visitors come and go beside residents", "SES-2 SES-1 SES-6", wear_by_visits, .ways = {CLOSES, RESETS, IS_LEGACY, CLOSES}, .parts = 5},
    {"visitors/abrupt", "320 visitors reset, leave in mid-line, or send junk", "SES-2 SES-1 SES-6", wear_by_visits, .ways = {RESETS, LEAVES_MID_LINE, RESETS, SENDS_JUNK}, .parts = 2, .is_extra = true},
    {"visitors/pending", "320 visitors leave while they are pending", "SES-1 SES-5", wear_by_visits, .ways = {STAYS_PENDING, STAYS_PENDING, STAYS_PENDING, STAYS_PENDING}, .parts = 2, .is_extra = true},
    {"visitors/refused", "320 visitors find the relay full", "SES-6 SES-1", wear_by_visits, .ways = {IS_REFUSED, IS_REFUSED, IS_REFUSED, IS_REFUSED}, .parts = 2, .is_extra = true},
    {"handovers", "The host changes 300 times", "HST-4 HST-6", wear_by_handovers, .is_extra = true},
    {"megabytes", "One connection carries 18 MB", "FRM-1 FRM-3 NPC-2", wear_by_bytes_sent, .parts = 4},
    {"megabytes-received", "One player is sent 17 MB, and keeps up", "SES-13 NPC-2 WLD-1", wear_by_bytes_received, .parts = 4, .is_extra = true},
    {"full-houses", "The relay fills and empties twelve times, in other orders", "HST-4 SES-6 HST-5", wear_by_full_houses, .is_extra = true},
    {"turnover", "280 players replace others, who have stayed for very different times", "CMB-1 HST-4 TRN-1", wear_by_turnover, .is_extra = true},
    {"travels", "Players pass through 1,280 cells and meet 4,480 NPCs, while others stand still", "INT-1 INT-3 NPC-2", wear_by_travels, .parts = 4, .is_extra = true},
    {"rejections", "Honest players have hundreds of packets rejected", "SES-13 WLD-2 CMB-3", wear_by_rejections, .is_extra = false},
};
/* clang-format on */

static void build_wear(builder *self, unsigned variant) {
    PLANS[variant].build(self, &PLANS[variant]);
}

static void describe_wear(unsigned variant, variant_header *header) {
    text_add_string(&header->name, PLANS[variant].name);
    text_add_string(&header->title, PLANS[variant].title);
    header->rules = PLANS[variant].rules;
    header->is_slow = true;
    header->is_extra = PLANS[variant].is_extra;
}

const session_kind WEAR_KIND = {"wear", COUNT_OF(PLANS), describe_wear, build_wear};
