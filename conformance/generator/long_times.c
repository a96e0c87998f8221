/* Traffic just under the rate for long, and state that is used again after a long quiet. */
#include "generator/gameplay.h"
#include "generator/kind.h"

#include <math.h>
#include <stdlib.h>

enum { FASTEST_RATE = 240, LONGEST_QUIET_SECONDS = 52, PART_SECONDS = 6 };

typedef struct {
    const char *name, *title, *rules;
    unsigned seconds;       /* of steady traffic; 0 for none */
    unsigned lines_at_once; /* of a steady sender */
    bool host_is_quiet;
    bool is_extra;
} plan;

/* clang-format off */
static const plan PLANS[] = {
    {"steady", "Players send just under the rate for 30 s, while others are quiet", "LIM-4 SES-13 CMB-3", 30, 1, false, false},
    {"steady-bursts", "Players send just under the rate in small bursts, beside a quiet host", "LIM-4 HST-5", 42, 4, true, true},
    {"quiet", "All that the relay keeps still holds after nobody has sent for long", "HST-5 INT-3 CMB-3 FRM-1", 0, 0, true, false},
};
/* clang-format on */

enum { HOST, WALKER, FIGHTER, PRETENDER, HERMIT, HALFWAY, LEGACY, PLAYERS };

typedef struct {
    builder *build;
    const plan *planned;
    unsigned who[PLAYERS];
    text unsent; /* the rest of HALFWAY's line */
} scene;

/* The host is not the first to connect, so that a new election would show. */
static void arrive(scene *self) {
    builder *build = self->build;
    self->who[LEGACY] = builder_open(build, MOVE_OPEN, TOWN);
    unsigned block = builder_block(build, MOVE_TOGETHER);
    for (unsigned role = HOST; role < LEGACY; role++) {
        self->who[role] = builder_open(build, MOVE_JOIN, role == HERMIT ? VAULT : TOWN);
    }
    builder_end(build, block);
    if (!build->limits->legacy_activation) {
        builder_hello(build, self->who[LEGACY]);
    }
    builder_player(build, self->who[LEGACY])->present = true;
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

static void build_long_time(builder *build, unsigned variant) {
    scene self = {.build = build, .planned = &PLANS[variant]};
    double idle = (double)build->limits->idle_timeout / COPROTO_SECOND;
    unsigned quiet = (unsigned)fmin(LONGEST_QUIET_SECONDS, fmax(idle - 8, idle / 2));
    arrive(&self);
    if (self.planned->seconds > 0) {
        send_steadily(&self, self.planned->seconds);
    } else {
        builder_wait(build, 1000 * quiet);
    }
    gameplay_send_line(build, MOVE_SEND, self.who[HALFWAY], &self.unsent);
    gameplay_roll_call(build);
    gameplay_send_transform(build, builder_open(build, MOVE_JOIN, TOWN));
    builder_leave(build, self.who[HOST], false);
    gameplay_roll_call(build);
    burst_after_quiet(&self);
}

static void describe_long_time(unsigned variant, variant_header *header) {
    text_add_string(&header->name, PLANS[variant].name);
    text_add_string(&header->title, PLANS[variant].title);
    header->rules = PLANS[variant].rules;
    header->is_extra = PLANS[variant].is_extra;
}

const session_kind TIME_KIND = {"time", COUNT_OF(PLANS), describe_long_time, build_long_time};
