#include "generator/evening.h"

#include "generator/gameplay.h"
#include "generator/line_damage.h"
#include "generator/tour.h"

#include <stdlib.h>

enum {
    MOMENTS = 64,
    SPOTS = 8,
    STRIDE_MICROSECONDS = 50000,
    MOST_SPEAKERS = 4,
    ALL_TYPES = (1 << COPROTO_GAMEPLAY_TYPES) - 1
};

typedef struct {
    unsigned who;
    unsigned withheld; /* a bit for each type that it does not send */
    unsigned until;    /* the moment at which it starts again */
    text unsent;       /* the rest of a line that it has begun */
} guest;

typedef struct {
    builder *build;
    unsigned seats, moment;
    place spots[SPOTS];
    LIST(guest) guests; /* in the order of their arrival */
} scene;

/* Interiors, a row of cells of which only neighbours are in sight, and a spot in another worldspace. */
static void lay_out_spots(scene *self) {
    double x = builder_between(self->build, -100000, 100000);
    double y = builder_between(self->build, -100000, 100000);
    for (unsigned i = 0; i < SPOTS; i++) {
        self->spots[i] = i < 3 ? (place){.cell = 0xA1 + i}
                               : (place){x + 4200.0 * (i % 4), y + 900.0 * (i % 4), 0xE200 + i,
                                         i == 3 ? 0x0100003C : COMMONWEALTH};
    }
}

static guest *any_guest(scene *self) {
    return &self->guests.items[builder_between(self->build, 0, (int)self->guests.count - 1)];
}

static bool sends(const scene *self, const guest *each, coproto_type type) {
    return each->unsent.length == 0 && (self->moment >= each->until || (each->withheld & 1U << type) == 0);
}

/* Half the time, where someone is already. */
static place draw_spot(scene *self) {
    place joined =
        self->guests.count > 0 ? builder_player(self->build, any_guest(self)->who)->at : (place){0};
    return joined.cell != 0 && random_one_in(&self->build->source, 2)
               ? joined
               : RANDOM_OF(&self->build->source, self->spots);
}

static void write_line(scene *self, const guest *sender, coproto_type type, text *line) {
    int count = (int)self->guests.count;
    int other = (int)(sender - self->guests.items) + builder_between(self->build, 1, count - 1);
    if (type == COPROTO_NPC_STATE && !random_one_in(&self->build->source, 4)) {
        gameplay_write_standing_npcs(self->build, self->spots, SPOTS, line);
    } else {
        gameplay_write(self->build, sender->who, type,
                       self->guests.items[other < count ? other : other - count].who, line);
    }
}

static void speak(scene *self, const guest *sender, coproto_type type) {
    if (sends(self, sender, type)) {
        text line = {0};
        write_line(self, sender, type, &line);
        gameplay_send_line(self->build, MOVE_SEND, sender->who, &line);
    }
}

/* The earliest arrival is host on most relays, so it is always asked. */
static void chatter(scene *self) {
    unsigned block = builder_block(self->build, MOVE_TOGETHER);
    for (unsigned i = 0; i < MOST_SPEAKERS; i++) {
        const guest *sender = i == 0 ? self->guests.items : any_guest(self);
        bool has_hit = builder_player(self->build, sender->who)->sequence > 0;
        if (has_hit && sends(self, sender, COPROTO_COMBAT_HIT) && random_one_in(&self->build->source, 3)) {
            gameplay_send_old_hit(self->build, sender->who, any_guest(self)->who);
        }
        for (coproto_type type = 0; (int)type < COPROTO_GAMEPLAY_TYPES; type++) {
            if (!random_one_in(&self->build->source, 3)) {
                speak(self, sender, type);
            }
        }
    }
    builder_end(self->build, block);
}

static void admit(scene *self, unsigned who) {
    builder_player(self->build, who)->stands_still = random_one_in(&self->build->source, 2);
    LIST_ADD(self->guests, (guest){.who = who});
    if (random_one_in(&self->build->source, 4)) {
        /* It has no scope for a while. */
        self->guests.items[self->guests.count - 1].withheld = 1U << COPROTO_TRANSFORM;
        self->guests.items[self->guests.count - 1].until = self->moment + MOMENTS / 3;
    } else {
        gameplay_send_transform(self->build, who);
    }
}

/* Events. */

static void someone_joins(scene *self) {
    if (self->guests.count < self->seats) {
        admit(self, builder_open(self->build, MOVE_JOIN, draw_spot(self)));
    } else if (self->seats == self->build->limits->max_players) {
        builder_check_capacity(self->build);
    }
}

static void remove_guest(scene *self, size_t index) {
    if (self->guests.count > 3) {
        builder_leave(self->build, self->guests.items[index].who, random_one_in(&self->build->source, 3));
        text_free(&self->guests.items[index].unsent);
        for (self->guests.count--; index < self->guests.count; index++) {
            self->guests.items[index] = self->guests.items[index + 1];
        }
    }
}

static void someone_leaves(scene *self) {
    remove_guest(self, 1 + random_below(&self->build->source, self->guests.count - 1));
}

static void host_leaves(scene *self) {
    /* Those who were there from the start need time to fall quiet. */
    if (self->moment > MOMENTS / 3) {
        remove_guest(self, 0);
    }
}

static void someone_travels(scene *self) {
    const guest *traveller = any_guest(self);
    if (sends(self, traveller, COPROTO_TRANSFORM)) {
        gameplay_move(self->build, traveller->who, draw_spot(self));
    }
}

static void fall_quiet(scene *self, guest *each) {
    if (self->moment >= each->until) {
        each->withheld = random_one_in(&self->build->source, 2)
                             ? ALL_TYPES
                             : (unsigned)builder_between(self->build, 1, ALL_TYPES);
        each->until = self->moment + (unsigned)builder_between(self->build, MOMENTS / 6, MOMENTS);
    }
}

static void someone_falls_quiet(scene *self) {
    fall_quiet(self, any_guest(self));
}

static void finish_line(scene *self, guest *sender) {
    if (sender->unsent.length > 0) {
        gameplay_send_line(self->build, MOVE_SEND, sender->who, &sender->unsent);
    }
}

static void someone_stops_in_mid_line(scene *self) {
    guest *sender = any_guest(self);
    coproto_type type = (coproto_type)random_below(&self->build->source, COPROTO_GAMEPLAY_TYPES);
    if (sends(self, sender, type)) {
        text line = {0};
        write_line(self, sender, type, &line);
        size_t cut = line_pick_cut(&line, &self->build->source);
        text_add_string(&sender->unsent, line.bytes + cut);
        line.bytes[cut] = '\0';
        gameplay_send_line(self->build, MOVE_SEND_PART, sender->who, &line);
    }
}

/* It stays pending until the relay closes it. */
static void someone_lingers(scene *self) {
    builder_open(self->build, MOVE_OPEN, (place){0});
}

static void (*const EVENTS[])(scene *self) = {
    someone_joins,   someone_joins,       someone_joins,       someone_leaves,
    someone_leaves,  host_leaves,         someone_travels,     someone_travels,
    someone_travels, someone_travels,     someone_travels,     someone_travels,
    someone_lingers, someone_falls_quiet, someone_falls_quiet, someone_stops_in_mid_line};

static void stride(scene *self, unsigned rounds) {
    unsigned loop = builder_loop(self->build, rounds, STRIDE_MICROSECONDS);
    for (size_t i = 0; i < self->guests.count; i++) {
        speak(self, &self->guests.items[i], COPROTO_TRANSFORM);
    }
    speak(self, self->guests.items, COPROTO_NPC_STATE);
    speak(self, any_guest(self), COPROTO_COMBAT_HIT);
    builder_end(self->build, loop);
}

/* Now and then, the event falls into the middle of everyone's streams. */
static void play_moment(scene *self, unsigned milliseconds) {
    builder *build = self->build;
    if (self->moment % 8 == 7) {
        unsigned block = builder_block(build, MOVE_TOGETHER);
        stride(self, 2);
        (self->moment % 16 == 7 ? someone_joins : RANDOM_OF(&build->source, EVENTS))(self);
        stride(self, 8);
        builder_end(build, block);
    } else {
        RANDOM_OF(&build->source, EVENTS)(self);
        builder_wait(build, (unsigned)builder_between(build, 0, 2 * (int)milliseconds));
    }
    for (size_t i = 0; i < self->guests.count; i++) {
        if (random_one_in(&build->source, 10)) {
            finish_line(self, &self->guests.items[i]);
        }
    }
    chatter(self);
}

void evening_build(builder *build, unsigned seats, unsigned seconds) {
    scene self = {.build = build, .seats = seats};
    lay_out_spots(&self);
    unsigned block = builder_block(build, MOVE_TOGETHER);
    while (self.guests.count + 1 < seats) {
        someone_joins(&self);
    }
    builder_end(build, block);
    chatter(&self);
    /* The host or its heir, and some others. */
    fall_quiet(&self, &self.guests.items[random_one_in(&build->source, 3) ? 0 : 1]);
    for (unsigned i = 0; i < seats / 4; i++) {
        someone_falls_quiet(&self);
    }
    for (; self.moment < MOMENTS; self.moment++) {
        play_moment(&self, 1000 * seconds / MOMENTS);
    }
    for (size_t i = 0; i < self.guests.count; i++) {
        finish_line(&self, &self.guests.items[i]);
    }
    tour_of_players(build, any_guest(&self)->who);
    gameplay_roll_call(build);
    builder_check_capacity(build);
    free(self.guests.items);
}
