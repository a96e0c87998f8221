#include "explore/generator.h"

#include "explore/stage.h"

enum { MOST_CONNECTIONS = 100 };

static int pick_speaker(stage *self) {
    return stage_pick(self, stage_chance(self, 12) ? actor_is_pending : actor_is_playing);
}

/* Mostly the one believed to be host. */
static int pick_authority(stage *self) {
    bool has_host = self->host >= 0 && !self->actors[self->host].is_extra;
    return has_host && !stage_chance(self, 4) ? self->host : pick_speaker(self);
}

static void send_transform(stage *self) {
    stage_say(self, pick_speaker(self), COPROTO_TRANSFORM);
}

static void send_world(stage *self) {
    stage_say(self, pick_authority(self), COPROTO_WORLD_STATE);
}

static void send_snapshot(stage *self) {
    stage_say(self, pick_authority(self), COPROTO_NPC_STATE);
}

static void send_hit(stage *self) {
    stage_say(self, pick_authority(self), COPROTO_COMBAT_HIT);
}

static void send_other(stage *self) {
    int who = stage_pick(self, stage_chance(self, 3) ? actor_is_pending : actor_is_playing);
    size_t beyond_gameplay = random_below(&self->source, COPROTO_NO_PACKET - COPROTO_HELLO);
    stage_say(self, who, (coproto_type)(COPROTO_HELLO + beyond_gameplay));
}

/* A session takes an episode with the odds `one_in`, and then draws it by its weight. */
static const struct {
    void (*play)(stage *self);
    size_t one_in, weight;
} EPISODES[] = {
    {send_transform, 1, 8},  {send_world, 2, 8},   {send_snapshot, 2, 8},          {send_hit, 2, 12},
    {send_other, 4, 4},      {stage_arrive, 2, 4}, {stage_activate_pending, 2, 3}, {stage_leave, 2, 3},
    {stage_hand_over, 3, 3}, {stage_empty, 8, 1},  {stage_churn, 16, 1},           {stage_burst, 10, 8},
    {stage_roll_call, 2, 4}, {stage_heckle, 4, 4},
};

static size_t draw_odds(stage *self, size_t one_session_in) {
    static const size_t ODDS[] = {2, 4, 8};
    return stage_chance(self, one_session_in) ? RANDOM_OF(&self->source, ODDS) : 0;
}

static void draw_mix(stage *self, size_t *weights) {
    self->odds.odd = draw_odds(self, 2);
    self->odds.stranger = draw_odds(self, 3);
    self->odds.spelled = draw_odds(self, 4);
    self->odds.forged = draw_odds(self, 5);
    self->odds.cut = draw_odds(self, 5);
    self->odds.lengthened = draw_odds(self, 6);
    self->odds.racing = draw_odds(self, 10);
    for (size_t i = 0; i < COUNT_OF(EPISODES); i++) {
        size_t emphasis = stage_chance(self, 4) ? 3 : 1;
        weights[i] = stage_chance(self, EPISODES[i].one_in) ? EPISODES[i].weight * emphasis : 0;
    }
}

static void play_episode(stage *self, const size_t *weights) {
    size_t chosen = 0;
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(EPISODES); i++) {
        total += weights[i];
        chosen = random_below(&self->source, total) < weights[i] ? i : chosen;
    }
    if (stage_pick(self, actor_is_playing) < 0) {
        stage_arrive(self);
    }
    EPISODES[chosen].play(self);
}

session session_generate(uint32_t seed, uint64_t number, const coproto_limits *limits, bool one_address) {
    session made = {0};
    random_source scrambler = {(uint64_t)seed << 32 ^ number};
    stage self = {.source = {random_below(&scrambler, SIZE_MAX)},
                  .limits = limits,
                  .made = &made,
                  .host = -1,
                  .victim = -1,
                  .connections_left = one_address ? limits->attempts_per_window - 1 : MOST_CONNECTIONS};
    size_t weights[COUNT_OF(EPISODES)];
    draw_mix(&self, weights);
    stage_draw_map(&self);
    self.shared_address_left = !one_address && stage_chance(&self, 4) ? limits->attempts_per_window : 0;
    /* A new relay's ids are short, and soon pass from 9 to 10. */
    made.wants_fresh_relay = stage_chance(&self, 25);
    if (made.wants_fresh_relay) {
        stage_pass_by(&self, 5 + (unsigned)random_below(&self.source, 2));
    }
    for (size_t count = made.wants_fresh_relay ? 5 : 2 + random_below(&self.source, 3); count > 0; count--) {
        stage_arrive(&self);
    }
    size_t episodes = 8 + random_below(&self.source, 28);
    size_t fills_at = stage_chance(&self, 10) ? random_below(&self.source, episodes) : episodes;
    for (size_t i = 0; i < episodes; i++) {
        if (i == fills_at) {
            stage_fill(&self);
        }
        if (made.wants_fresh_relay && i % 4 == 1 && i < 8) {
            stage_hand_over(&self);
        }
        play_episode(&self, weights);
    }
    for (unsigned who = 0; who < self.actor_count; who++) {
        stage_finish_line(&self, (int)who);
    }
    return made;
}
