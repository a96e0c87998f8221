/* checked-combat in the reference relay. */
#include "relay/state.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#define ACTION_LIFE (2 * COPROTO_SECOND)
#define PLACE_LIFE (5 * COPROTO_SECOND)

enum { MELEE = 1, UNARMED, RANGED, RANGED_HITS = 16, HITS_A_SECOND = 30 };

typedef struct {
    double sequence;
    int type, hits_left;
    coproto_time reported;
} action;

typedef struct {
    action *actions; /* by rising sequence */
    size_t count, capacity;
    double last_sequence;
    bool knows_hand, has_place;
    double in_hand;
    double z;
    coproto_time placed;
    coproto_time hits[HITS_A_SECOND]; /* a ring */
    size_t hit_count;
} fighter;

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static action *action_of(const fighter *self, const coproto_packet *hit, coproto_time now) {
    double sequence = coproto_value_of(hit, "attackSequence");
    for (size_t i = self->count; i-- > 0 && now - self->actions[i].reported <= ACTION_LIFE;) {
        if (self->actions[i].sequence == sequence) {
            return &self->actions[i];
        }
    }
    return NULL;
}

static bool is_placed(const fighter *self, coproto_time now) {
    return self->has_place && now - self->placed <= PLACE_LIFE;
}

static bool admits(coproto_part *part, coproto_session *sender, const coproto_packet *packet) {
    if (packet->type != COPROTO_COMBAT_HIT) {
        return true;
    }
    coproto_time now = part->relay->now;
    const fighter *self = coproto_part_state(part, sender);
    const action *attack = action_of(self, packet, now);
    const coproto_session *target =
        coproto_roster_find(part->relay, (uint32_t)packet->members.value[COPROTO_TARGET_PLAYER_ID]);
    if (attack == NULL || attack->hits_left == 0 || target == NULL) {
        return false;
    }
    const fighter *victim = coproto_part_state(part, target);
    double range = attack->type == MELEE     ? 384
                   : attack->type == UNARMED ? 256
                                             : coproto_interest_radius(&part->relay->config.limits);
    double dx = sender->scope.x - target->scope.x;
    double dy = sender->scope.y - target->scope.y;
    double dz = self->z - victim->z;
    return self->knows_hand && (self->in_hand == 0) == (attack->type == UNARMED) &&
           self->in_hand == packet->members.value[COPROTO_WEAPON_FORM_ID] && is_placed(self, now) &&
           is_placed(victim, now) && dx * dx + dy * dy + dz * dz <= range * range &&
           (self->hit_count < HITS_A_SECOND ||
            now - self->hits[self->hit_count % HITS_A_SECOND] >= COPROTO_SECOND);
}

static bool add_action(fighter *self, action added) {
    size_t expired = 0;
    while (self->count == self->capacity && expired < self->count &&
           added.reported - self->actions[expired].reported > ACTION_LIFE) {
        expired++;
    }
    if (expired > 0) {
        self->count -= expired;
        memmove(self->actions, self->actions + expired, self->count * sizeof added);
    } else if (self->count == self->capacity) {
        action *grown = realloc(self->actions, (2 * self->capacity + RANGED_HITS) * sizeof added);
        if (grown == NULL) {
            return false;
        }
        self->actions = grown;
        self->capacity = 2 * self->capacity + RANGED_HITS;
    }
    self->actions[self->count++] = added;
    self->last_sequence = added.sequence;
    return true;
}

static void take_state(coproto_relay *relay, fighter *self, const cJSON *state) {
    const cJSON *each = NULL;
    self->knows_hand &= member(state, "equippedItems") == NULL;
    cJSON_ArrayForEach(each, member(state, "equippedItems")) {
        if (strcmp(member(each, "slot")->valuestring, "rightHand") == 0) {
            const char *form_id = cJSON_GetStringValue(member(each, "formId"));
            self->knows_hand = true;
            self->in_hand = form_id != NULL ? (double)strtoul(form_id, NULL, 16) : 0;
        }
    }
    cJSON_ArrayForEach(each, member(state, "actionEvents")) {
        int type = (int)member(each, "type")->valuedouble;
        action next = {member(each, "sequence")->valuedouble, type, type == RANGED ? RANGED_HITS : 1,
                       relay->now};
        relay->lacked_memory |= next.sequence > self->last_sequence && !add_action(self, next);
    }
}

static void accepted(coproto_part *part, coproto_session *sender, const coproto_packet *packet) {
    fighter *self = coproto_part_state(part, sender);
    coproto_time now = part->relay->now;
    if (packet->type == COPROTO_TRANSFORM) {
        self->has_place = true;
        self->z = packet->members.value[COPROTO_Z];
        self->placed = now;
    } else if (packet->type == COPROTO_COMBAT_HIT) {
        action_of(self, packet, now)->hits_left--;
        self->hits[self->hit_count++ % HITS_A_SECOND] = now;
    } else if (packet->type == coproto_type_find("playerState")) {
        take_state(part->relay, self, packet->json);
    }
}

static void free_session(void *state) {
    free(((fighter *)state)->actions);
}

const coproto_part_hooks coproto_checked_combat_relay = {
    .session_size = sizeof(fighter), .admits = admits, .accepted = accepted, .free_session = free_session};
