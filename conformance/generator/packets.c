#include "generator/packets.h"

#include "generator/own_packets.h"
#include "generator/places.h"
#include "mutator/values.h"

/* The packet or entry that is being drafted. */
typedef struct {
    participant *sender;
    draft *made;
    place at;
    size_t number; /* of an entry, from 0 */
} drafted;

static void add_members(generation *self, drafted *object);

static void add_form_id(generation *self, const drafted *object, const char *name, uint32_t value) {
    if (generation_chance(self, self->odds.spelled * 8)) {
        draft_add(object->made, name, "\"%X\"", value);
    } else {
        draft_add(object->made, name, generation_chance(self, self->odds.spelled) ? "\"%08x\"" : "\"%08X\"",
                  value);
    }
}

static void add_x(generation *self, const drafted *object, const char *name) {
    (void)self;
    draft_add(object->made, name, "%.12g", object->at.x);
}

static void add_y(generation *self, const drafted *object, const char *name) {
    (void)self;
    draft_add(object->made, name, "%.12g", object->at.y);
}

static void add_cell(generation *self, const drafted *object, const char *name) {
    add_form_id(self, object, name, object->at.cell);
}

static void add_worldspace(generation *self, const drafted *object, const char *name) {
    if (object->at.worldspace != 0) {
        add_form_id(self, object, name, object->at.worldspace);
    } else if (generation_chance(self, 2)) {
        draft_add(object->made, name, "\"\"");
    }
}

static void add_client_time(generation *self, const drafted *object, const char *name) {
    draft_add(object->made, name, "%zu.301", 1780212000 + random_below(&self->source, 100));
}

static void add_source(generation *self, const drafted *object, const char *name) {
    add_form_id(self, object, name, 0x1000 + (uint32_t)object->number);
}

static void add_base(generation *self, const drafted *object, const char *name) {
    add_form_id(self, object, name, 0x2000);
}

/* One of the map's, which are those that relays confuse, or none. */
static void add_weather(generation *self, const drafted *object, const char *name) {
    draft_add(object->made, name, generation_chance(self, 4) ? "\"\"" : "\"%08X\"",
              self->cells[random_below(&self->source, 2)]);
}

static void add_weapon(generation *self, const drafted *object, const char *name) {
    draft_add(object->made, name, "\"%08X\"", RANDOM_OF(&self->source, self->cells));
}

static void add_target(generation *self, const drafted *object, const char *name) {
    int target =
        participant_pick(self, generation_chance(self, 5) ? participant_is_any : participant_is_playing);
    if (target >= 0 && object->sender == &self->participants[target] && !generation_chance(self, 4)) {
        target = participant_pick(self, participant_is_playing);
    }
    target = self->fixed_target >= 0 ? self->fixed_target : target;
    draft_add(object->made, name, target < 0 || generation_chance(self, 30) ? "1999999999" : "@%d", target);
}

static void add_sequence(generation *self, const drafted *object, const char *name) {
    /* Repeats and steps back, and leaps past what 16 bits or a float can count. */
    static const int64_t STEPS[] = {1, 1, 1, 1, 1, 1, 2, 10, 0, 0, -1, -1, -5, 65536, 16777216};
    int64_t sequence = object->sender->sequence + RANDOM_OF(&self->source, STEPS);
    object->sender->sequence = sequence > 0 && sequence < INT32_MAX ? (uint32_t)sequence : 1;
    draft_add(object->made, name, "%u", object->sender->sequence);
}

static void add_some_id(generation *self, const drafted *object, const char *name) {
    int named = self->host >= 0 && generation_chance(self, 2) ? self->host
                                                              : participant_pick(self, participant_is_any);
    draft_add(object->made, name, named >= 0 && !self->participants[named].is_group ? "@%d" : "1", named);
}

static void add_entry(generation *self, const drafted *packet, size_t number, text *out) {
    draft entry = {.descriptor = packet->made->descriptor->entries};
    add_members(self, &(drafted){.sender = packet->sender, .made = &entry, .number = number});
    if (generation_chance(self, self->odds.unknown_member * 3)) {
        packet->sender->may_be_closed |= !draft_add_unknown_member(&entry, &self->source);
    }
    if (generation_chance(self, self->odds.odd * 2)) {
        packet->sender->may_be_closed = true;
        draft_near_miss(&entry, &self->source);
    }
    draft_finish(&entry, out, NULL);
}

static void add_entries(generation *self, const drafted *packet, const char *name) {
    static const size_t COUNTS[] = {0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 8};
    size_t count = generation_chance(self, 60) ? 64 : RANDOM_OF(&self->source, COUNTS);
    text entries = {0};
    for (size_t i = 0; i < count; i++) {
        text_add_string(&entries, i > 0 ? "," : "");
        add_entry(self, packet, i, &entries);
    }
    draft_add(packet->made, name, "[%s]", text_string(&entries));
    text_free(&entries);
}

enum { USUAL_ODDS = 3, MOST_SAMPLES = 8 };

/* Better values than a descriptor's bounds suggest. A member needs no row here: it then gets any valid value.
 */
typedef struct {
    size_t one_in; /* the odds of an optional member; 0 for USUAL_ODDS */
    void (*add)(generation *self, const drafted *object, const char *name);
    const char *samples[MOST_SAMPLES];
} value_hint;

#define ANIMATION_SAMPLES                                                                                    \
    { "0", "1", "0.25", "0.5", "-90" }

static const value_hint HINTS[COPROTO_MEMBER_LIMIT] = {
    [COPROTO_PLAYER_ID] = {.add = add_some_id},
    [COPROTO_HOST_PLAYER_ID] = {.add = add_some_id},
    [COPROTO_SERVER_TIME] = {.samples = {"1234.5"}},
    [COPROTO_CLIENT_TIME] = {.one_in = 4, .add = add_client_time},
    [COPROTO_X] = {.add = add_x},
    [COPROTO_Y] = {.add = add_y},
    [COPROTO_Z] = {.samples = {"$n", "$n", "$n", "-$n", "0"}},
    [COPROTO_ANGLE_Z] = {.samples = {"0", "0", "1", "3.1415927", "6.28"}},
    [COPROTO_CELL_ID] = {.add = add_cell},
    [COPROTO_WORLDSPACE_ID] = {.one_in = 1, .add = add_worldspace},
    [COPROTO_ANIMATION_DIRECTION] = {.one_in = 8, .samples = ANIMATION_SAMPLES},
    [COPROTO_AIM_PITCH] = {.one_in = 8, .samples = ANIMATION_SAMPLES},
    [COPROTO_TURN_DELTA] = {.one_in = 8, .samples = ANIMATION_SAMPLES},
    [COPROTO_NPCS] = {.add = add_entries},
    [COPROTO_SOURCE_FORM_ID] = {.add = add_source},
    [COPROTO_BASE_FORM_ID] = {.add = add_base},
    [COPROTO_GAME_HOUR] = {.samples = {"12", "12", "0", "24", "23.999", "6.5", "14.123456"}},
    [COPROTO_GAME_DAYS_PASSED] = {.samples = {"$n", "$n", "$n", "$($n+0.25)", "0", "100000"}},
    [COPROTO_WEATHER_FORM_ID] = {.one_in = 2, .add = add_weather},
    [COPROTO_TIME_SYNC] = {.one_in = 2},
    [COPROTO_TARGET_PLAYER_ID] = {.add = add_target},
    [COPROTO_SEQUENCE] = {.add = add_sequence},
    [COPROTO_DAMAGE] = {.samples = {"10", "10", "1", "100", "12.5", "33.333333"}},
    [COPROTO_WEAPON_FORM_ID] = {.add = add_weapon},
};

static bool is_included(generation *self, const coproto_field *field) {
    if (field->keeping == COPROTO_SET_BY_RELAY) {
        return generation_chance(self, self->odds.forged);
    }
    /* Mostly the driver fills it in. */
    if (field->follows_state) {
        return generation_chance(self, 5);
    }
    size_t one_in = HINTS[field->member].one_in;
    return coproto_check_is_required(values_check_of(field)) ||
           generation_chance(self, one_in != 0 ? one_in : USUAL_ODDS);
}

static void add_member(generation *self, const drafted *object, const coproto_field *field) {
    const value_hint *hint = &HINTS[field->member];
    const char *name = coproto_field_name(field);
    size_t samples = 0;
    while (samples < MOST_SAMPLES && hint->samples[samples] != NULL) {
        samples++;
    }
    if (hint->add != NULL) {
        hint->add(self, object, name);
    } else if (samples > 0) {
        draft_add(object->made, name, "%s", hint->samples[random_below(&self->source, samples)]);
    } else {
        text value = {0};
        values_add_valid(&value, field, &self->source);
        draft_add(object->made, name, "%s", value.bytes);
        text_free(&value);
    }
}

/* A packet that sets the scope moves its sender. Anything else lies near some client. */
static place choose_place(generation *self, const drafted *object) {
    participant *sender = object->sender;
    if (object->made->descriptor->sets_scope) {
        sender->at = self->stands_still ? sender->at : places_move_from(self, sender->at);
        return sender->at;
    }
    int neighbour = participant_pick(self, participant_is_playing);
    return places_move_from(self, neighbour >= 0 ? self->participants[neighbour].at : sender->at);
}

static void add_members(generation *self, drafted *object) {
    object->at = choose_place(self, object);
    COPROTO_FOR_EACH_FIELD(field, object->made->descriptor) {
        if (!field->is_declared && is_included(self, field)) {
            add_member(self, object, field);
        }
    }
}

void packets_draft(generation *self, int who, coproto_type type, draft *packet) {
    packet->descriptor = coproto_describe(type);
    draft_add(packet, "type", "\"%s\"", packet->descriptor->name);
    add_members(self, &(drafted){.sender = &self->participants[who], .made = packet});
    self->participants[who].may_be_closed |=
        packet->descriptor->appraise != NULL && !coproto_is_declared(type);
    if (coproto_is_declared(type)) {
        self->participants[who].may_be_closed |=
            !own_packets_add_members(type, generation_chance(self, self->odds.odd), &self->source, packet);
    }
}
