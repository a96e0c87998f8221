/* movement-correction in the runner's clients: a crossing or a jump is marked, and waits its turn. */
#include "driver/adapting.h"

#include <math.h>
#include <string.h>

#define MARGIN (120 * COPROTO_MILLISECOND)
#define WORLD_EDGE 393216

enum { MOST_JUMPS = 12, MOST_CROSSINGS = 30 };

/* When the latest moves of one kind were sent. */
typedef struct {
    coproto_time times[MOST_CROSSINGS];
    size_t count;
} budget;

typedef struct {
    budget jumps, crossings;
    bool is_astray; /* the relay may not have accepted its last place */
} mover;

static void hear(play *self, script_client *who, void *state, const coproto_packet *correction) {
    who->place = correction->members;
    ((mover *)state)->is_astray = false;
    if ((self->played->as_written & coproto_extension_named("movement-correction")) == 0) {
        play_note_adapted(self, COPROTO_TRANSFORM);
    }
}

static coproto_time next_turn(const play *self, const budget *from, size_t most, coproto_time gap) {
    coproto_time after_last =
        from->count > 0 ? play_handled_by(self, from->times[(from->count - 1) % most]) + gap + MARGIN : 0;
    coproto_time after_window =
        from->count >= most ? from->times[from->count % most] + 62 * COPROTO_SECOND : 0;
    return after_last > after_window ? after_last : after_window;
}

static void spend(budget *from, size_t most, coproto_time when) {
    from->times[from->count++ % most] = when;
}

static bool is_near(const play *self, const script_client *who, const adaptation *line) {
    const double *from = who->place.value;
    const double *to = line->packet->members.value;
    double seconds =
        (double)(line->when - play_handled_by(self, who->placed_at) - MARGIN) / (double)COPROTO_SECOND;
    return from[COPROTO_WORLDSPACE_ID] == to[COPROTO_WORLDSPACE_ID] &&
           hypot(hypot(to[COPROTO_X] - from[COPROTO_X], to[COPROTO_Y] - from[COPROTO_Y]),
                 to[COPROTO_Z] - from[COPROTO_Z]) <= 500 + 2500 * fmin(5, fmax(0, seconds));
}

/* Takes the turn if it is now, or if waiting for it is allowed and no longer than a gap. */
static bool take_turn(const play *self, budget *from, size_t most, coproto_time gap, adaptation *line) {
    coproto_time turn = next_turn(self, from, most, gap);
    if (turn > line->when + (line->may_wait ? gap + COPROTO_SECOND : 0)) {
        return false;
    }
    line->when = turn > line->when ? turn : line->when;
    spend(from, most, line->when);
    return true;
}

static void mark(const play *self, const script_client *who, mover *own, adaptation *line) {
    const double *to = line->packet->members.value;
    bool stays = !own->is_astray && is_near(self, who, line);
    bool is_doubtful = line->packet->members.fate == COPROTO_MAY_ACCEPT;
    if (stays && who->place.value[COPROTO_CELL_ID] == to[COPROTO_CELL_ID]) {
        return;
    }
    bool crosses = stays && to[COPROTO_WORLDSPACE_ID] != 0;
    if (line->packet->members.fate >= COPROTO_SHOULD_REJECT) {
        text_add_string(&line->members, ",\"movementType\":\"teleport\"");
    } else if (crosses && take_turn(self, &own->crossings, MOST_CROSSINGS, COPROTO_SECOND / 4, line)) {
        text_add_string(&line->members, ",\"movementType\":\"cell_change\"");
        own->is_astray = is_doubtful;
    } else if (take_turn(self, &own->jumps, MOST_JUMPS, COPROTO_SECOND, line)) {
        text_add_string(&line->members, ",\"movementType\":\"teleport\"");
        own->is_astray = is_doubtful;
    } else {
        line->obstacle = "is one jump more than the relay allows in that time";
        line->does_harm = true;
    }
}

static void adapt(play *self, script_client *who, void *state, adaptation *line) {
    mover *own = state;
    const coproto_packet *packet = line->packet;
    if (packet->type != COPROTO_TRANSFORM) {
        return;
    }
    const double *to = packet->members.value;
    const cJSON *type = cJSON_GetObjectItemCaseSensitive(packet->json, "movementType");
    bool is_beyond = fmax(fabs(to[COPROTO_X]), fmax(fabs(to[COPROTO_Y]), fabs(to[COPROTO_Z]))) > WORLD_EDGE;
    if (type != NULL || line->is_as_written) {
        const char *kind = cJSON_GetStringValue(type);
        if (kind != NULL && strcmp(kind, "normal") != 0) {
            spend(&own->jumps, MOST_JUMPS, line->when);
            spend(&own->crossings, MOST_CROSSINGS, line->when);
        }
    } else if (is_beyond && packet->members.fate <= COPROTO_SHOULD_ACCEPT) {
        line->obstacle = "names a place beyond 393,216, which a relay may refuse";
        line->does_harm = true;
    } else if (who->placed_at != 0) {
        mark(self, who, own, line);
    }
}

const client_hooks movement_correction_client = {.extension = "movement-correction",
                                                 .client_size = sizeof(mover),
                                                 .adapt = adapt,
                                                 .heard_type = "positionCorrection",
                                                 .hear = hear};
