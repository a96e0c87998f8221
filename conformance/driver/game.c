#include "driver/game.h"

#include "dialect/hello.h"

#include <math.h>

enum { WORLDSPACE = 0x3C, OUTDOOR_CELL = 0xDEF0, INDOOR_CELL = 0xA1, FIRST_WEATHER = 0x2B500 };

void game_init(game *self, unsigned number, double epoch, coproto_time now) {
    /* The first one's midnight is two seconds away. */
    double hour = fmod(23.99 + number, 24);
    *self = (game){.state = {.calendar = {hour, 10 + number + hour / 24},
                             .weather = FIRST_WEATHER + number,
                             .frozen = true,
                             .exterior = true},
                   .number = number,
                   .client_number = hello_new_client_number(),
                   .now = now,
                   .is_loading = true};
    coproto_client_init(&self->client, epoch);
}

void game_freeze(game *self, coproto_time duration, double hours_asleep) {
    self->thaws_at = self->now + duration;
    self->hours_to_sleep = hours_asleep;
}

void game_go_indoors(game *self, coproto_time duration) {
    self->goes_out_at = self->now + duration;
}

bool game_is_at_large(const game *self) {
    return !self->state.frozen && self->state.exterior && self->now >= self->thaws_at &&
           self->now >= self->goes_out_at;
}

static void pass_time(game *self, coproto_time now) {
    double hours =
        self->state.frozen ? 0 : (double)(now - self->now) / COPROTO_SECOND * COPROTO_TIME_SCALE / 3600;
    self->now = now;
    self->is_loading &= !self->client.knows_time && !coproto_client_is_host(&self->client);
    self->state.frozen = self->is_loading || now < self->thaws_at;
    self->state.exterior = now >= self->goes_out_at;
    if (!self->state.frozen) {
        hours += self->hours_to_sleep;
        self->hours_to_sleep = 0;
    }
    self->state.calendar.hour = fmod(self->state.calendar.hour + hours, 24);
    self->state.calendar.days += hours / 24;
}

static void add_packet(const coproto_packet *packet, text *lines) {
    char message[512];
    text_add(lines, message, coproto_encode(packet, message, sizeof message));
    text_add_string(lines, "\n");
}

/* All stay within sight of each other, and no two transforms are alike. */
static void walk(game *self, text *lines) {
    coproto_packet packet = {.type = COPROTO_TRANSFORM};
    coproto_record_set(&packet.members, COPROTO_X, self->number % 1000);
    coproto_record_set(&packet.members, COPROTO_Y, self->frames % 1000);
    coproto_record_set(&packet.members, COPROTO_Z, floor(self->frames / 1000.0));
    coproto_record_set(&packet.members, COPROTO_ANGLE_Z, 0);
    coproto_record_set(&packet.members, COPROTO_CELL_ID, self->state.exterior ? OUTDOOR_CELL : INDOOR_CELL);
    if (self->state.exterior) {
        coproto_record_set(&packet.members, COPROTO_WORLDSPACE_ID, WORLDSPACE);
    }
    self->frames++;
    add_packet(&packet, lines);
}

static void hit(game *self, uint32_t target, text *lines) {
    coproto_packet packet = {.type = COPROTO_COMBAT_HIT};
    coproto_record_set(&packet.members, COPROTO_TARGET_PLAYER_ID, target);
    coproto_record_set(&packet.members, COPROTO_SEQUENCE, ++self->hits);
    coproto_record_set(&packet.members, COPROTO_DAMAGE, 10);
    add_packet(&packet, lines);
}

void game_frame(game *self, coproto_time now, uint32_t target, text *lines) {
    pass_time(self, now);
    coproto_client_orders orders = coproto_client_update(&self->client, &self->state, now);
    self->state.calendar = orders.sets_calendar ? orders.calendar : self->state.calendar;
    self->state.weather = orders.sets_weather ? orders.weather : self->state.weather;
    if (orders.length > 0 && !self->client.ready) {
        hello_add_line(lines, self->client_number); /* its own lacks the profile's members */
    } else if (orders.length > 0) {
        text_printf(lines, "%s\n", orders.message);
    }
    if (self->client.ready) {
        walk(self, lines);
    }
    if (self->client.ready && target != 0 && target != self->client.id) {
        hit(self, target, lines);
    }
}
