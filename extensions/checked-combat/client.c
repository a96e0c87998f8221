/* checked-combat in the runner's clients: a hit follows an action, with the weapon for it in hand. */
#include "driver/adapting.h"

#include <math.h>

/* Well within what the rules allow. */
#define ACTION_LIFE COPROTO_SECOND
#define PLACE_LIFE (4 * COPROTO_SECOND)
#define RATE_WINDOW (1200 * COPROTO_MILLISECOND)

enum {
    UNARMED = 2,
    RANGED = 3,
    RANGED_HITS = 16,
    SURE_RATE = 30,
    UNARMED_RANGE = 255,
    USUAL_WEAPON = 0x4822
};

typedef struct {
    bool knows_hand;
    uint32_t hand;
    double sequence; /* of its last action */
    unsigned hits_left;
    coproto_time reported;
    coproto_time hits[SURE_RATE]; /* a ring */
    size_t hit_count;
} fighter;

static void note_own_state(fighter *own, const cJSON *state) {
    const cJSON *each = NULL;
    own->knows_hand &= cJSON_GetObjectItemCaseSensitive(state, "equippedItems") == NULL;
    cJSON_ArrayForEach(each, cJSON_GetObjectItemCaseSensitive(state, "actionEvents")) {
        const cJSON *sequence =
            cJSON_IsObject(each) ? cJSON_GetObjectItemCaseSensitive(each, "sequence") : NULL;
        own->sequence = fmax(own->sequence, floor(cJSON_GetNumberValue(sequence)));
        own->hits_left = 0;
    }
}

/* NULL unless it is another client that is playing. */
static const script_client *target_of(const play *self, const script_client *who, const coproto_packet *hit) {
    for (size_t i = 0; i < self->clients.count; i++) {
        const script_client *each = self->clients.items[i];
        if (each != who && each->id == hit->members.value[COPROTO_TARGET_PLAYER_ID] && !each->left &&
            !each->ended && (each->ready || each->placed_at != 0)) {
            return each;
        }
    }
    return NULL;
}

static double distance_between(const double *one, const double *other, bool with_height) {
    return hypot(hypot(one[COPROTO_X] - other[COPROTO_X], one[COPROTO_Y] - other[COPROTO_Y]),
                 with_height ? one[COPROTO_Z] - other[COPROTO_Z] : 0);
}

/* A hit that the base rules reject needs nothing more. */
static const char *obstacle_to(const play *self, const script_client *who, const script_client *victim,
                               const fighter *own, const adaptation *line) {
    double radius = coproto_interest_radius(&self->settings->judging.limits);
    const double *here = who->place.value;
    const double *there = victim->place.value;
    if (who->placed_at == 0 || victim->placed_at == 0) {
        return "is a hit by or on a client that has sent no transform";
    }
    bool is_relevant =
        here[COPROTO_CELL_ID] == there[COPROTO_CELL_ID] ||
        (here[COPROTO_WORLDSPACE_ID] != 0 && here[COPROTO_WORLDSPACE_ID] == there[COPROTO_WORLDSPACE_ID] &&
         distance_between(here, there, false) <= radius);
    return !is_relevant ? NULL
           : line->when - (who->placed_at < victim->placed_at ? who->placed_at : victim->placed_at) >
                   PLACE_LIFE
               ? "is a hit by or on a client that has sent no transform for some seconds"
           : distance_between(here, there, true) > radius ? "is a hit from beyond the range of any action"
           : own->hit_count >= SURE_RATE && line->when - own->hits[own->hit_count % SURE_RATE] < RATE_WINDOW
               ? "is one of more than 30 hits in a second"
           : !line->may_add_lines ? "is a hit that was begun before its action could be reported"
                                  : NULL;
}

static void report_action(fighter *own, uint32_t weapon, adaptation *line) {
    if (!own->knows_hand || own->hand != weapon) {
        text_printf(
            &line->lines_before,
            "{\"type\":\"playerState\",\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"%.*X\"}]}\n",
            weapon != 0 ? 8 : 0, weapon);
        own->knows_hand = true;
        own->hand = weapon;
        own->hits_left = 0;
    }
    if (own->hits_left == 0 || line->when - own->reported > ACTION_LIFE) {
        text_printf(&line->lines_before,
                    "{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%.0f,\"type\":%d,"
                    "\"eventName\":\"%s\"}]}\n",
                    ++own->sequence, weapon != 0 ? RANGED : UNARMED,
                    weapon != 0 ? "fireSingle" : "meleeattackStart");
        own->hits_left = weapon != 0 ? RANGED_HITS : 1;
        own->reported = line->when;
    }
    own->hits_left--;
}

/* A hit with no weapon stays so if it can, since a script may be about that. */
static void arm(const script_client *who, const script_client *victim, fighter *own, adaptation *line) {
    uint32_t weapon = (uint32_t)line->packet->members.value[COPROTO_WEAPON_FORM_ID];
    bool names_weapon = cJSON_GetObjectItemCaseSensitive(line->packet->json, "weaponFormId") != NULL;
    bool is_near =
        victim == NULL || distance_between(who->place.value, victim->place.value, true) <= UNARMED_RANGE;
    if (!names_weapon && (line->is_rushed || !is_near)) {
        weapon = USUAL_WEAPON;
        text_printf(&line->members, ",\"weaponFormId\":\"%08X\"", weapon);
    }
    report_action(own, weapon, line);
}

static void adapt(play *self, script_client *who, void *state, adaptation *line) {
    fighter *own = state;
    const coproto_packet *packet = line->packet;
    if (packet->type == coproto_type_find("playerState")) {
        note_own_state(own, packet->json);
    }
    if (packet->type != COPROTO_COMBAT_HIT || line->is_as_written ||
        cJSON_GetObjectItemCaseSensitive(packet->json, "attackSequence") != NULL) {
        return;
    }
    const script_client *victim = target_of(self, who, packet);
    bool is_playing = who->ready || who->placed_at != 0;
    line->obstacle = victim != NULL && is_playing ? obstacle_to(self, who, victim, own, line) : NULL;
    /* An action could activate a pending client. */
    if (is_playing && line->may_add_lines && line->obstacle == NULL) {
        arm(who, victim, own, line);
        own->hits[own->hit_count++ % SURE_RATE] = line->when;
    }
    text_printf(&line->members, ",\"attackSequence\":%.0f", fmax(1, own->sequence));
}

const client_hooks checked_combat_client = {
    .extension = "checked-combat", .client_size = sizeof(fighter), .adapt = adapt};
