/* movement-correction in the reference relay. */
#include "relay/state.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <string.h>

#define BUDGET_WINDOW (60 * COPROTO_SECOND)
#define WORLD_EDGE 393216

enum { MOST_JUMPS = 12, MOST_CROSSINGS = 30 };

/* When the latest moves of one kind were accepted. */
typedef struct {
    coproto_time times[MOST_CROSSINGS];
    size_t count;
} budget;

typedef struct {
    bool has_moved;
    coproto_record place;
    coproto_time moved_at;
    double cell_left;
    budget jumps, crossings;
} mover;

static bool spend(budget *from, size_t most, coproto_time gap, coproto_time now) {
    if ((from->count > 0 && now - from->times[(from->count - 1) % most] < gap) ||
        (from->count >= most && now - from->times[from->count % most] < BUDGET_WINDOW)) {
        return false;
    }
    from->times[from->count++ % most] = now;
    return true;
}

static bool is_within_allowance(const mover *self, const double *to, coproto_time now) {
    const double *from = self->place.value;
    double allowance = 512 + 2500 * fmin(5, (double)(now - self->moved_at) / (double)COPROTO_SECOND);
    double dx = to[COPROTO_X] - from[COPROTO_X];
    double dy = to[COPROTO_Y] - from[COPROTO_Y];
    double dz = to[COPROTO_Z] - from[COPROTO_Z];
    return dx * dx + dy * dy + dz * dz <= allowance * allowance;
}

/* NULL if the move is accepted, and then its budget is spent. */
static const char *refusal_of(mover *self, const coproto_packet *transform, coproto_time now) {
    const char *type =
        cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(transform->json, "movementType"));
    const double *from = self->place.value;
    const double *to = transform->members.value;
    bool is_near =
        is_within_allowance(self, to, now) && from[COPROTO_WORLDSPACE_ID] == to[COPROTO_WORLDSPACE_ID];
    if (fmax(fabs(to[COPROTO_X]), fmax(fabs(to[COPROTO_Y]), fabs(to[COPROTO_Z]))) > WORLD_EDGE) {
        return "out_of_bounds";
    }
    if (type == NULL || strcmp(type, "normal") == 0) {
        return is_near && from[COPROTO_CELL_ID] == to[COPROTO_CELL_ID] ? NULL : "too_far";
    }
    if (strcmp(type, "spawn") == 0 || strcmp(type, "load") == 0) {
        return "already_spawned";
    }
    if (strcmp(type, "cell_change") == 0 && is_near && to[COPROTO_WORLDSPACE_ID] != 0) {
        bool is_free = to[COPROTO_CELL_ID] == from[COPROTO_CELL_ID] || to[COPROTO_CELL_ID] == self->cell_left;
        return is_free || spend(&self->crossings, MOST_CROSSINGS, COPROTO_SECOND / 4, now) ? NULL
                                                                                           : "too_often";
    }
    return spend(&self->jumps, MOST_JUMPS, COPROTO_SECOND, now) ? NULL : "too_often";
}

static bool admits(coproto_part *part, coproto_session *sender, const coproto_packet *packet) {
    mover *self = coproto_part_state(part, sender);
    if (packet->type != COPROTO_TRANSFORM) {
        return true;
    }
    const char *refusal = self->has_moved ? refusal_of(self, packet, part->relay->now) : NULL;
    if (refusal != NULL) {
        coproto_packet correction = {.type = coproto_type_find("positionCorrection"), .members = self->place};
        coproto_record_set_text(&correction.members, COPROTO_REASON, refusal);
        coproto_relay_compose(part->relay, &correction);
        coproto_relay_send(part->relay, sender);
        return false;
    }
    if (self->place.value[COPROTO_CELL_ID] != packet->members.value[COPROTO_CELL_ID]) {
        self->cell_left = self->place.value[COPROTO_CELL_ID];
    }
    self->has_moved = true;
    self->place = packet->members;
    self->moved_at = part->relay->now;
    return true;
}

const coproto_part_hooks coproto_movement_correction_relay = {.session_size = sizeof(mover),
                                                              .admits = admits};
