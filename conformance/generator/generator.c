#include "generator/generator.h"

#include "generator/arrivals.h"
#include "generator/capacity.h"
#include "generator/departures.h"
#include "generator/extension_moves.h"
#include "generator/places.h"
#include "generator/sending.h"
#include "generator/series.h"

#include <coproto/extensions.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONNECTIONS = 100 };

static int pick_sender(generation *self) {
    return participant_pick(self,
                            generation_chance(self, 12) ? participant_is_pending : participant_is_playing);
}

/* Mostly the one believed to be host. */
static int pick_authority(generation *self) {
    bool has_host = self->host >= 0 && !self->participants[self->host].is_group;
    return has_host && !generation_chance(self, 4) ? self->host : pick_sender(self);
}

/* Apart from scopes, most come from one client: they need the host, or follow up on that client's last. */
static void send_gameplay(generation *self, coproto_type type) {
    sending_add_packet(self, coproto_describe(type)->sets_scope ? pick_sender(self) : pick_authority(self),
                       type);
}

/* A type that is not forwarded, or an unknown one. */
static void send_other(generation *self) {
    int who =
        participant_pick(self, generation_chance(self, 3) ? participant_is_pending : participant_is_playing);
    size_t beyond_gameplay = random_below(&self->source, COPROTO_KNOWN_TYPES + 1 - COPROTO_GAMEPLAY_TYPES);
    sending_add_packet(self, who, (coproto_type)(COPROTO_GAMEPLAY_TYPES + beyond_gameplay));
}

static void send_extension_move(generation *self) {
    int who = participant_pick(self, participant_is_playing);
    int target = participant_pick(self, participant_is_playing);
    if (who < 0 || target < 0) {
        return;
    }
    participant *sender = &self->participants[who];
    if (sender->at.cell == 0) {
        sending_add_packet(self, who, COPROTO_TRANSFORM);
    }
    if (sender->at.cell == 0 || sender->lines + SPARE_LINES > self->limits->packet_rate) {
        return;
    }
    char *id = string_printf("@%d", target);
    char *far = string_printf("$($n+%d)", MOVE_FAR);
    text lines = {0};
    const extension_move *drawn = extension_move_draw(&self->source, false);
    extension_move_write(drawn, &(move_setting){sender->at, "$n", far, "$n", id}, &lines);
    sending_finish_line(self, who);
    sending_add_move(self, MOVE_SEND, who, lines.bytes);
    sender->may_be_closed |= !drawn->is_safe;
    for (const char *at = lines.bytes; at != NULL; at = strchr(at + 1, '\n')) {
        sender->lines++;
    }
    text_free(&lines);
    free(far);
    free(id);
}

/* A session takes an episode with the odds `one_in`, and then draws it by its weight. */
static const struct {
    void (*play)(generation *self);
    size_t one_in, weight;
} EPISODES[] = {
    {send_other, 4, 4},
    {arrivals_add_one, 2, 4},
    {arrivals_activate_pending, 2, 3},
    {departures_of_one, 2, 3},
    {departures_of_host, 3, 3},
    {departures_of_all, 8, 1},
    {arrivals_add_some_visitors, 16, 1},
    {series_burst, 10, 8},
    {series_from_everyone, 2, 4},
    {series_spoilt, 4, 4},
};

/* Sending a packet of a gameplay type is an episode too, numbered as that type. Those come first. */
enum { FIRST_EPISODE = COPROTO_TYPE_LIMIT, EPISODE_COUNT = FIRST_EPISODE + COUNT_OF(EPISODES) };

static size_t draw_weight(generation *self, size_t one_in, size_t weight) {
    size_t emphasis = generation_chance(self, 4) ? 3 : 1;
    return generation_chance(self, one_in) ? weight * emphasis : 0;
}

static size_t draw_odds(generation *self, size_t one_session_in) {
    static const size_t ODDS[] = {2, 4, 8};
    return generation_chance(self, one_session_in) ? RANDOM_OF(&self->source, ODDS) : 0;
}

static void draw_mix(generation *self, size_t *weights) {
    self->odds.odd = draw_odds(self, 2);
    self->odds.unknown_member = draw_odds(self, 3);
    self->odds.spelled = draw_odds(self, 4);
    self->odds.forged = draw_odds(self, 5);
    self->odds.cut = draw_odds(self, 5);
    self->odds.lengthened = draw_odds(self, 6);
    self->odds.racing = draw_odds(self, 10);
    COPROTO_FOR_EACH_GAMEPLAY_TYPE(type) {
        const coproto_descriptor *descriptor = coproto_describe(type);
        /* Every session has scopes. Many packets with a target miss it, so there are more of them. */
        weights[type] = !descriptor->client_sends
                            ? draw_weight(self, 8, 1)
                            : draw_weight(self, descriptor->sets_scope ? 1 : 2,
                                          descriptor->audience == COPROTO_TO_TARGET ? 12 : 8);
    }
    for (size_t i = 0; i < COUNT_OF(EPISODES); i++) {
        weights[FIRST_EPISODE + i] = draw_weight(self, EPISODES[i].one_in, EPISODES[i].weight);
    }
}

static size_t draw_episode(generation *self, const size_t *weights) {
    size_t chosen = 0;
    size_t total = 0;
    COPROTO_FOR_EACH_GAMEPLAY_TYPE(type) {
        total += weights[type];
        chosen = random_below(&self->source, total) < weights[type] ? type : chosen;
    }
    for (size_t i = FIRST_EPISODE; i < EPISODE_COUNT; i++) {
        total += weights[i];
        chosen = random_below(&self->source, total) < weights[i] ? i : chosen;
    }
    return chosen;
}

static void play_episode(generation *self, const size_t *weights) {
    size_t chosen = draw_episode(self, weights);
    if (participant_pick(self, participant_is_playing) < 0) {
        arrivals_add_one(self);
    }
    if (coproto_extensions_in_use() != 0 && generation_chance(self, 3)) {
        send_extension_move(self);
    } else if (chosen < FIRST_EPISODE) {
        send_gameplay(self, (coproto_type)chosen);
    } else {
        EPISODES[chosen - FIRST_EPISODE].play(self);
    }
}

session session_generate(uint32_t seed, uint64_t number, const coproto_limits *limits, bool one_address) {
    session made = {0};
    random_source scrambler = {(uint64_t)seed << 32 ^ number};
    generation self = {.source = {random_below(&scrambler, SIZE_MAX)},
                       .limits = limits,
                       .made = &made,
                       .host = -1,
                       .fixed_target = -1,
                       .connections_left = one_address ? limits->attempts_per_window - 1 : MOST_CONNECTIONS};
    size_t weights[EPISODE_COUNT];
    draw_mix(&self, weights);
    places_draw_map(&self);
    self.shared_address_left = !one_address && generation_chance(&self, 4) ? limits->attempts_per_window : 0;
    /* A new relay's ids are short, and soon pass from 9 to 10. */
    made.wants_fresh_relay = generation_chance(&self, 25);
    if (made.wants_fresh_relay) {
        arrivals_add_visitors(&self, 5 + (unsigned)random_below(&self.source, 2));
    }
    for (size_t count = made.wants_fresh_relay ? 5 : 2 + random_below(&self.source, 3); count > 0; count--) {
        arrivals_add_one(&self);
    }
    size_t episodes = 8 + random_below(&self.source, 28);
    size_t fills_at = generation_chance(&self, 10) ? random_below(&self.source, episodes) : episodes;
    for (size_t i = 0; i < episodes; i++) {
        if (i == fills_at) {
            capacity_contest(&self);
        }
        if (made.wants_fresh_relay && i % 4 == 1 && i < 8) {
            departures_of_host(&self);
        }
        play_episode(&self, weights);
    }
    for (unsigned who = 0; who < self.participant_count; who++) {
        sending_finish_line(&self, (int)who);
    }
    return made;
}
