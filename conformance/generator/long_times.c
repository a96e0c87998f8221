/* Traffic just under the rate for long, and state that is used again after a long quiet. */
#include "generator/evening.h"
#include "generator/gameplay.h"
#include "generator/kind.h"

#include <math.h>
#include <stdlib.h>

enum { FASTEST_RATE = 240, LONGEST_QUIET_SECONDS = 52, PART_SECONDS = 6 };
enum { EVENINGS = 12, EVENING_SECONDS = 36, RETURNS = 3, MOST_ATTEMPTS = 12 };

typedef struct {
    const char *name, *title, *rules;
    unsigned seconds;       /* of steady traffic; 0 for none */
    unsigned lines_at_once; /* of a steady sender */
    bool host_is_quiet;
    bool fills_house; /* with further players, who all hit one */
    bool is_extra;
} plan;

/* clang-format off */
static const plan PLANS[] = {
    {"steady", "Players send just under the rate for 30 s, while others are quiet", "LIM-4 SES-13 CMB-3", 30, 1, false, false, false},
    {"steady-bursts", "A full house sends just under the rate in small bursts, beside a quiet host", "LIM-4 HST-5", 42, 4, true, true, true},
    {"quiet", "All that the relay keeps still holds after nobody has sent for long", "HST-5 INT-3 CMB-3 FRM-1", 0, 0, true, false, true},
};
/* clang-format on */

#define NEXT_CELL ((place){.x = 4500, .y = 300, .cell = 0xE002, .worldspace = COMMONWEALTH})

enum { HOST, WALKER, FIGHTER, PRETENDER, HERMIT, HALFWAY, LEGACY, PLAYERS };

typedef struct {
    builder *build;
    const plan *planned;
    unsigned who[PLAYERS];
    unsigned first_fighter, fighters; /* those who fill the house */
    text unsent;                      /* the rest of HALFWAY's line */
} scene;

/* The host is not the first to connect, so that a new election would show. */
static void arrive(scene *self) {
    builder *build = self->build;
    self->who[LEGACY] = builder_open(build, MOVE_OPEN, TOWN);
    unsigned block = builder_block(build, MOVE_TOGETHER);
    for (unsigned role = HOST; role < LEGACY; role++) {
        self->who[role] = builder_open(build, MOVE_JOIN,
                                       role == HERMIT    ? VAULT
                                       : role == HALFWAY ? NEXT_CELL
                                                         : TOWN);
    }
    builder_end(build, block);
    if (!build->limits->legacy_activation) {
        builder_hello(build, self->who[LEGACY]);
    }
    builder_player(build, self->who[LEGACY])->present = true;
    unsigned house = builder_busy_house_size(build);
    self->fighters = self->planned->fills_house && house > PLAYERS ? house - PLAYERS : 0;
    self->first_fighter = builder_join_many(build, self->fighters);
    for (unsigned i = 0; i < self->fighters; i++) {
        builder_player(build, self->first_fighter + i)->at =
            (place){.x = -8000, .y = -200, .cell = 0xE003, .worldspace = COMMONWEALTH};
    }
    gameplay_show_places(build);
    gameplay_roll_call(build);
    gameplay_roll_call(build);
    text line = {0};
    gameplay_write(build, self->who[HALFWAY], COPROTO_COMBAT_HIT, self->who[HOST], &line);
    size_t cut = sizeof "{\"type\":\"combatHit\",\"target";
    text_add_string(&self->unsent, line.bytes + cut);
    line.bytes[cut] = '\0';
    gameplay_send_line(build, MOVE_SEND_PART, self->who[HALFWAY], &line);
}

/* Over the parts, each sender goes through its types, and at times has all of a part rejected. */
static void add_steady_lines(scene *self, unsigned part) {
    builder *build = self->build;
    const unsigned *who = self->who;
    if (!self->planned->host_is_quiet) {
        gameplay_send(build, who[HOST], part % 4 == 3 ? COPROTO_NPC_STATE : COPROTO_WORLD_STATE, who[WALKER]);
    }
    builder_player(build, who[WALKER])->dx = part % 2 == 0 ? 0.5 : -0.5;
    gameplay_send_transform(build, who[WALKER]);
    gameplay_send(build, who[FIGHTER], COPROTO_COMBAT_HIT, who[part % 2 == 0 ? LEGACY : WALKER]);
    for (unsigned i = 0; i < self->fighters; i++) {
        gameplay_send(build, self->first_fighter + i, COPROTO_COMBAT_HIT, who[LEGACY]);
    }
    gameplay_send(build, who[PRETENDER], part % 2 == 0 ? COPROTO_WORLD_STATE : COPROTO_COMBAT_HIT,
                  who[HERMIT]);
}

/* LIM-4 asks for five sixths of the rate. The wait lets the lines of the roll call leave the relay's meter.
 */
static void send_steadily(scene *self, unsigned seconds) {
    builder *build = self->build;
    unsigned rate = build->limits->packet_rate < FASTEST_RATE ? build->limits->packet_rate : FASTEST_RATE;
    unsigned beat = (1200000 * self->planned->lines_at_once + rate - 1) / rate;
    builder_wait(build, 1200);
    /* It stays pending, and so has to time out while the relay is busy. */
    builder_open(build, MOVE_OPEN, (place){0});
    for (unsigned part = 0; part * PART_SECONDS < seconds; part++) {
        unsigned left = seconds - part * PART_SECONDS;
        unsigned loop =
            builder_loop(build, (left < PART_SECONDS ? left : PART_SECONDS) * 1000000 / beat, beat);
        for (unsigned i = 0; i < self->planned->lines_at_once; i++) {
            add_steady_lines(self, part);
        }
        builder_end(build, loop);
    }
}

/* A meter that saved up during the quiet lets too much through (LIM-5). */
static void burst_after_quiet(scene *self) {
    builder *build = self->build;
    unsigned rate = build->limits->packet_rate;
    unsigned counts[] = {rate * 3 / 4, rate <= FASTEST_RATE ? 4 * rate : 1};
    unsigned senders[] = {self->who[LEGACY], self->who[HERMIT]};
    builder_player(build, self->who[HERMIT])->at = TOWN;
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        text line = {0};
        gameplay_write(build, senders[i], COPROTO_TRANSFORM, 0, &line);
        session_add(&build->made,
                    (move){.kind = MOVE_BURST, .client = senders[i], .count = counts[i], .text = line.bytes});
        text_free(&line);
    }
}

static unsigned longest_quiet(const builder *build) {
    double idle = (double)build->limits->idle_timeout / COPROTO_SECOND;
    return (unsigned)fmin(LONGEST_QUIET_SECONDS, fmax(idle - 8, idle / 2));
}

static void build_planned(builder *build, const plan *planned) {
    scene self = {.build = build, .planned = planned};
    arrive(&self);
    if (self.planned->seconds > 0) {
        send_steadily(&self, self.planned->seconds);
    } else {
        builder_wait(build, 1000 * longest_quiet(build));
    }
    builder_check_capacity(build);
    gameplay_send_line(build, MOVE_SEND, self.who[HALFWAY], &self.unsent);
    gameplay_roll_call(build);
    builder_leave(build, self.who[HOST], false);
    gameplay_send_transform(build, builder_open(build, MOVE_JOIN, TOWN));
    gameplay_roll_call(build);
    burst_after_quiet(&self);
}

static void attempt_from(builder *build, unsigned address) {
    unsigned who = builder_open(build, MOVE_OPEN, TOWN);
    build->made.moves.items[build->made.moves.count - 1].address = address;
    builder_leave(build, who, false);
}

static unsigned attempts_to_use(const builder *build) {
    return build->limits->attempts_per_window < MOST_ATTEMPTS ? build->limits->attempts_per_window
                                                              : MOST_ATTEMPTS;
}

static void use_all_attempts(builder *build, unsigned address) {
    unsigned block = builder_block(build, MOVE_TOGETHER);
    for (unsigned i = 0; i < attempts_to_use(build); i++) {
        attempt_from(build, address);
    }
    builder_end(build, block);
}

/* Each address comes back after another time. One more never rests, but stays well under its limit. */
static void build_returns(builder *build) {
    unsigned window = (unsigned)(build->limits->attempt_window / COPROTO_MILLISECOND);
    build->awaits_timeouts = true;
    if (window > 1000 * LONGEST_QUIET_SECONDS / RETURNS) {
        build->unfit = "it needs an attempt window of 17 s or less";
        return;
    }
    for (unsigned address = 1; address <= RETURNS; address++) {
        use_all_attempts(build, address);
    }
    for (unsigned address = 1; address <= RETURNS; address++) {
        unsigned calls = attempts_to_use(build) / 2 + 1;
        for (unsigned i = 0; i < calls; i++) {
            builder_wait(build, (window * 3 / 2 + 2000) / calls + 1);
            attempt_from(build, RETURNS + 1);
        }
        use_all_attempts(build, address);
    }
}

/* The planned ones come first, then that of addresses, and then the evenings. */
static void build_long_time(builder *build, unsigned variant) {
    if (variant < COUNT_OF(PLANS)) {
        build_planned(build, &PLANS[variant]);
    } else if (variant == COUNT_OF(PLANS)) {
        build_returns(build);
    } else {
        unsigned house = builder_busy_house_size(build);
        unsigned seats = variant % 4 == 3 && house > 4 ? house : 5 + variant % 4;
        evening_build(build, seats, EVENING_SECONDS * longest_quiet(build) / LONGEST_QUIET_SECONDS);
    }
}

static void describe_long_time(unsigned variant, variant_header *header) {
    header->is_slow = true;
    if (variant < COUNT_OF(PLANS)) {
        text_add_string(&header->name, PLANS[variant].name);
        text_add_string(&header->title, PLANS[variant].title);
        header->rules = PLANS[variant].rules;
        header->is_extra = PLANS[variant].is_extra;
        return;
    }
    unsigned evening = variant - (unsigned)COUNT_OF(PLANS);
    text_printf(&header->name, evening > 0 ? "evening/%u" : "addresses", evening);
    text_add_string(&header->title,
                    evening > 0 ? "Players talk, travel, come and go, while some are quiet for long"
                                : "Addresses come back after a rest, or keep coming within their limit");
    header->rules = evening > 0 ? "TRN-1 WLD-1 CMB-1 HST-4" : "LIM-9 SES-1";
    header->is_extra = true;
}

const session_kind TIME_KIND = {"time", COUNT_OF(PLANS) + 1 + EVENINGS, describe_long_time, build_long_time};
