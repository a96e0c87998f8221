/* The `free-play` step: reference clients play on their own, and must end up in the same world. */
#include "driver/game.h"
#include "driver/play.h"
#include "generator/extension_moves.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>

#define FRAME (50 * COPROTO_MILLISECOND)
#define INCIDENT_GAP (400 * COPROTO_MILLISECOND)
#define INCIDENT_LENGTH (700 * COPROTO_MILLISECOND)
/* For the last incident to end, and a heartbeat to follow it. */
#define CALM (INCIDENT_LENGTH + COPROTO_SECOND + 4 * FRAME)

enum { MOST_ARRIVING = 4, FRAMES_PER_HIT = 40, FRAMES_PER_MOVE = 10 };

typedef struct {
    script_client *who; /* NULL while the seat is empty */
    game playing;
    coproto_time changed_at; /* when it connected or left */
} seat;

typedef struct {
    play *self;
    seat *seats;
    size_t count, first_slot;
    unsigned arrivals;
    size_t incidents;
    coproto_time duration;
    random_source source;
    text lines;
} party;

static bool is_seated(const seat *each) {
    return each->who != NULL && !each->who->left && !each->who->ended && each->playing.client.ready;
}

static size_t count_seats(const party *all, bool (*picks)(const seat *)) {
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += picks(&all->seats[i]);
    }
    return count;
}

static bool is_arriving(const seat *each) {
    return each->who != NULL && !each->who->left && !each->playing.client.ready;
}

/* A successor waits until the leaver's slot is surely free. */
static bool may_arrive(const party *all, const seat *each, coproto_time now) {
    const drive_settings *settings = all->self->settings;
    bool is_free =
        each->who == NULL || (each->who->left && now - each->changed_at > play_close_allowance(all->self) &&
                              (each->who->ended || now - each->changed_at > settings->judging.deadline));
    return is_free && count_seats(all, is_arriving) < MOST_ARRIVING &&
           (settings->pacer == NULL ||
            attempt_pacer_free_at(settings->pacer, &settings->judging.limits, 1) <= now);
}

static void add_extension_move(party *all, const seat *each, const seat *victim) {
    const double *at = each->who->place.value;
    char *height = string_printf("%.9g", at[COPROTO_Z]);
    char *far_height = string_printf("%.9g", at[COPROTO_Z] + MOVE_FAR);
    char *unique = string_printf("%u", each->playing.frames);
    char *other = string_printf("%u", victim->playing.client.id);
    move_setting setting = {
        {at[COPROTO_X], at[COPROTO_Y], (uint32_t)at[COPROTO_CELL_ID], (uint32_t)at[COPROTO_WORLDSPACE_ID]},
        height,
        far_height,
        unique,
        other};
    extension_move_write(extension_move_draw(&all->source, true), &setting, &all->lines);
    text_add_string(&all->lines, "\n");
    free(height);
    free(far_height);
    free(unique);
    free(other);
}

static bool tend_seat(party *all, size_t index, coproto_time now) {
    play *self = all->self;
    seat *each = &all->seats[index];
    if (may_arrive(all, each, now)) {
        if (each->who != NULL) {
            each->who->reader = NULL;
        }
        self->mode.round = ++all->arrivals;
        game_init(&each->playing, all->arrivals - 1, link_epoch(self->link), now);
        if (!play_dial(self, all->first_slot + index)) {
            return false;
        }
        each->who = self->slots[all->first_slot + index];
        each->who->reader = &each->playing.client;
        each->changed_at = now;
    }
    if (each->who == NULL || each->who->left) {
        return true;
    }
    if (each->who->ended ||
        (is_arriving(each) && now - each->changed_at > 2 * self->settings->judging.deadline)) {
        coproto_type missing = each->who->welcomed ? COPROTO_SESSION_READY : COPROTO_WELCOME;
        return play_fall_short(self, &(shortfall){.who = each->who,
                                                  .seen = SYMPTOM_NO_NOTICE,
                                                  .type = each->who->ready ? COPROTO_NO_PACKET : missing,
                                                  .problem = "could not go on playing",
                                                  .expected = "a session",
                                                  .actual = "none"});
    }
    const seat *victim = &all->seats[random_below(&all->source, all->count)];
    bool hits = random_one_in(&all->source, FRAMES_PER_HIT) && is_seated(victim);
    text_clear(&all->lines);
    game_frame(&each->playing, now, hits ? victim->playing.client.id : 0, &all->lines);
    if (coproto_extensions_in_use() != 0 && each->who->placed_at != 0 && is_seated(victim) &&
        random_one_in(&all->source, FRAMES_PER_MOVE)) {
        add_extension_move(all, each, victim);
    }
    return play_adapt(self, each->who, &all->lines, false) &&
           play_write(self, each->who, all->lines.bytes, all->lines.length);
}

static seat *find_host(party *all) {
    for (size_t i = 0; i < all->count; i++) {
        if (is_seated(&all->seats[i]) && coproto_client_is_host(&all->seats[i].playing.client)) {
            return &all->seats[i];
        }
    }
    return NULL;
}

typedef enum {
    OTHER_FREEZES,
    HOST_SLEEPS,
    OTHER_GOES_IN,
    WEATHER_TURNS,
    HOST_LEAVES,
    HOST_FREEZES,
    OTHER_SLEEPS,
    HOST_GOES_IN,
    INCIDENT_KINDS
} incident;

/* The first ones come in order, so that a short soak has each. */
static void cause_incident(party *all, coproto_time now) {
    incident kind = (incident)(all->incidents < INCIDENT_KINDS ? all->incidents
                                                               : random_below(&all->source, INCIDENT_KINDS));
    seat *host = find_host(all);
    bool is_others = kind == OTHER_FREEZES || kind == OTHER_GOES_IN || kind == OTHER_SLEEPS;
    seat *subject = is_others ? &all->seats[random_below(&all->source, all->count)] : host;
    if (subject == NULL || !is_seated(subject)) {
        return;
    }
    all->incidents++;
    if (kind == HOST_LEAVES) {
        /* The successors have to last to the end. */
        if (all->self->clients.count < PLAY_MAX_CLIENTS && count_seats(all, is_seated) == all->count &&
            random_below(&all->source, (size_t)(all->duration / INCIDENT_GAP) + 1) < PLAY_MAX_CLIENTS) {
            subject->who->left = true;
            subject->changed_at = now;
            link_close(all->self->link, subject->who->connection, false);
        }
    } else if (kind == WEATHER_TURNS) {
        subject->playing.state.weather++;
    } else if (kind == OTHER_GOES_IN || kind == HOST_GOES_IN) {
        game_go_indoors(&subject->playing, INCIDENT_LENGTH);
    } else {
        game_freeze(&subject->playing, INCIDENT_LENGTH, kind == HOST_SLEEPS || kind == OTHER_SLEEPS ? 8 : 0);
    }
}

/* Each player's frame has a moment of its own, as in a real crowd. */
static bool play_frame(party *all, coproto_time start) {
    for (size_t i = 0; i < all->count; i++) {
        coproto_time moment = start + FRAME * (coproto_time)i / (coproto_time)all->count;
        if ((link_now(all->self->link) < moment || i == 0) && !play_wait_until(all->self, moment)) {
            return false;
        }
        if (!tend_seat(all, i, link_now(all->self->link))) {
            return false;
        }
    }
    return true;
}

static const seat *find_stray(party *all, const seat *host) {
    for (size_t i = 0; i < all->count; i++) {
        const seat *each = &all->seats[i];
        if (host == NULL || !is_seated(each) || !game_is_at_large(&each->playing)) {
            return each;
        }
        const coproto_game *own = &each->playing.state;
        const coproto_game *world = &host->playing.state;
        if (fabs(coproto_hours_between(own->calendar.hour, world->calendar.hour)) > COPROTO_JUMP_HOURS ||
            fabs(own->calendar.days - world->calendar.days) > COPROTO_JUMP_DAYS ||
            own->weather != world->weather) {
            return each;
        }
    }
    return NULL;
}

static char *describe_world(const seat *each) {
    if (each == NULL) {
        return string_printf("a host");
    }
    const coproto_game *state = &each->playing.state;
    return string_printf("hour %.3f of day %.4f, and weather %08X", state->calendar.hour,
                         state->calendar.days, state->weather);
}

static bool report_stray(party *all, const seat *stray) {
    char *expected = describe_world(find_host(all));
    char *actual = describe_world(stray);
    play_fall_short(all->self, &(shortfall){stray->who, COPROTO_WLD_1, SYMPTOM_NO_COPY, COPROTO_WORLD_STATE,
                                            "did not end up in the host's world", expected, actual});
    free(expected);
    free(actual);
    return false;
}

static bool play_out(party *all) {
    play *self = all->self;
    coproto_time ends = COPROTO_NEVER; /* set once all are in */
    coproto_time next_incident = COPROTO_NEVER;
    coproto_time last_unrest = 0;
    double frames = 0;
    for (coproto_time frame = link_now(self->link); play_frame(all, frame);) {
        coproto_time now = link_now(self->link);
        /* After a stall, the frames that were missed are not made up: that would break the packet rate. */
        frame = frame + FRAME > now - FRAME ? frame + FRAME : now;
        bool is_full = count_seats(all, is_seated) == all->count;
        if (ends == COPROTO_NEVER && is_full) {
            ends = now + all->duration;
            next_incident = now;
        }
        frames += ends != COPROTO_NEVER;
        last_unrest = is_full ? last_unrest : now;
        if (now >= next_incident && now < ends - CALM) {
            cause_incident(all, now);
            next_incident = now + INCIDENT_GAP;
        }
        if (now >= ends && is_full) {
            const seat *stray = find_stray(all, find_host(all));
            coproto_time due =
                (last_unrest > ends ? last_unrest : ends) + COPROTO_SECOND + self->settings->judging.deadline;
            if (stray == NULL || now > due) {
                self->outcome->soak.rate =
                    (frames - 1) * COPROTO_SECOND / (double)(now - (ends - all->duration) + 1);
                return stray == NULL || report_stray(all, stray);
            }
        }
    }
    return false;
}

bool play_freely(play *self) {
    const client_range *players = &self->current->who.items[0];
    party all = {.self = self, .count = players->count, .first_slot = players->first};
    uint32_t capacity = self->settings->judging.limits.max_players;
    if (!expression_duration(&self->scope, span_of(self->current->duration), &all.duration)) {
        return play_skip_for_cause(self);
    }
    for (size_t i = 0; i < self->clients.count; i++) {
        if (!self->clients.items[i]->left && !self->clients.items[i]->ended) {
            return play_skip(self, "line %u of its script needs an empty relay, and `%s` is still there",
                             self->current->line, self->clients.items[i]->name);
        }
    }
    if (capacity != 0 && capacity < all.count) {
        return play_skip(self, "it needs room for %zu players", all.count);
    }
    if (self->settings->judging.limits.packet_rate < 2 * COPROTO_SECOND / FRAME) {
        return play_skip(self, "it needs a relay that allows each player %d packets a second",
                         (int)(2 * COPROTO_SECOND / FRAME));
    }
    all.seats = memory_new(all.count * sizeof *all.seats);
    size_t outer_round = self->mode.round;
    self->keeps_only_recent = true;
    self->outcome->soak.players = all.count;
    bool goes_on = play_out(&all);
    for (size_t i = 0; i < all.count; i++) {
        if (all.seats[i].who != NULL) {
            all.seats[i].who->reader = NULL;
        }
    }
    self->mode.round = outer_round;
    free(all.seats);
    text_free(&all.lines);
    return goes_on;
}
