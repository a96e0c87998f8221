#include "judge/content.h"

#include <cjson/cJSON.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define BIT(name) COPROTO_BIT(COPROTO_##name)
#define PLACEMENT (BIT(X) | BIT(Y) | BIT(Z) | BIT(ANGLE_Z) | BIT(CELL_ID) | BIT(WORLDSPACE_ID))
#define ANIMATION (BIT(ANIMATION_DIRECTION) | BIT(AIM_PITCH) | BIT(TURN_DELTA))
#define FLOATS                                                                                               \
    (BIT(X) | BIT(Y) | BIT(Z) | BIT(ANGLE_Z) | ANIMATION | BIT(GAME_HOUR) | BIT(GAME_DAYS_PASSED) |          \
     BIT(DAMAGE))

static const struct {
    uint32_t always;  /* an absent one counts as 0 */
    uint32_t if_sent; /* the relay's default for an absent one is its own affair */
} UNCHANGED[COPROTO_GAMEPLAY_TYPES] = {
    [COPROTO_TRANSFORM] = {PLACEMENT, ANIMATION},
    [COPROTO_NPC_STATE] = {PLACEMENT | BIT(SOURCE_FORM_ID) | BIT(IS_DEAD), BIT(NPC_ID) | BIT(BASE_FORM_ID)},
    [COPROTO_WORLD_STATE] = {BIT(GAME_HOUR) | BIT(GAME_DAYS_PASSED) | BIT(WEATHER_FORM_ID) | BIT(TIME_SYNC),
                             0},
    [COPROTO_COMBAT_HIT] = {BIT(TARGET_PLAYER_ID) | BIT(SEQUENCE) | BIT(DAMAGE) | BIT(WEAPON_FORM_ID), 0},
};

bool judge_same_value(coproto_member member, double sent, double received) {
    if (sent == received) {
        return true;
    }
    double difference = fabs(sent - received);
    if (member == COPROTO_CLIENT_TIME || member == COPROTO_SERVER_TIME) {
        return difference <= 0.001 + fabs(sent) * DBL_EPSILON;
    }
    if ((FLOATS & COPROTO_BIT(member)) == 0 || !(fabs(sent) < FLT_MAX && fabs(received) < FLT_MAX)) {
        return false;
    }
    /* Two spellings of one float can lie on either side of a rounding boundary. */
    return (float)sent == (float)received || difference <= fabs(sent) * (FLT_EPSILON / 2);
}

static bool is_unchanged(coproto_member member, const coproto_record *sent, const coproto_record *received) {
    double value = sent->value[member];
    if ((ANIMATION & COPROTO_BIT(member)) != 0) {
        if (value < 0 || value > 1) {
            return true;
        }
        if (!coproto_record_has(received, member)) {
            return false;
        }
    }
    if (member == COPROTO_WEATHER_FORM_ID && coproto_record_has(received, member) &&
        !coproto_record_has(sent, member)) {
        return false;
    }
    return judge_same_value(member, value, received->value[member]);
}

static uint32_t changes_among(uint32_t members, const coproto_record *sent, const coproto_record *received,
                              bool stop_at_first) {
    uint32_t changes = 0;
    for (; members != 0 && !(stop_at_first && changes != 0); members &= members - 1) {
        coproto_member member = (coproto_member)__builtin_ctz(members);
        if (!is_unchanged(member, sent, received)) {
            changes |= COPROTO_BIT(member);
        }
    }
    return changes;
}

static uint32_t compared_members(coproto_type type, const coproto_record *sent) {
    uint32_t members = (UNCHANGED[type].always | (UNCHANGED[type].if_sent & sent->readable)) & ~sent->flawed;
    /* O-14 lets a relay drop a weather that it finds bad. */
    return sent->fate_rule == COPROTO_O_14 ? members & ~BIT(WEATHER_FORM_ID) : members;
}

uint32_t content_changes(coproto_type type, const coproto_record *sent, const coproto_record *received) {
    return changes_among(compared_members(type, sent), sent, received, false);
}

static bool is_same(coproto_type type, const coproto_record *sent, const coproto_record *received) {
    return changes_among(compared_members(type, sent), sent, received, true) == 0;
}

/* Entries usually keep their order, so the search starts after the last match. Among several matches, the
 * one that a relay has most right to forward wins. */
static size_t find_entry(const coproto_record *sent, size_t count, const coproto_record *received,
                         const bool *taken, size_t start) {
    size_t best = count;
    for (size_t step = 0; step < count; step++) {
        size_t i = (start + step) % count;
        if (!taken[i] && (best == count || sent[i].fate < sent[best].fate) &&
            is_same(COPROTO_NPC_STATE, &sent[i], received)) {
            best = i;
            if (sent[i].fate == COPROTO_MUST_ACCEPT) {
                break;
            }
        }
    }
    return best;
}

size_t content_match_entries(const coproto_record *sent, size_t sent_count, const coproto_packet *received,
                             bool *taken) {
    size_t start = 0;
    for (size_t i = 0; i < received->npc_count; i++) {
        size_t match = find_entry(sent, sent_count, &received->npcs[i], taken, start);
        if (match == sent_count) {
            return i;
        }
        taken[match] = true;
        start = match + 1;
    }
    return received->npc_count;
}

static size_t count_matched(const coproto_record *sent, size_t sent_count, const coproto_packet *received) {
    bool *taken = memory_new(sent_count * sizeof *taken);
    size_t matched = content_match_entries(sent, sent_count, received, taken);
    free(taken);
    return matched;
}

bool content_is_copy(const action *sent, const coproto_packet *received) {
    if (sent->type != COPROTO_NPC_STATE) {
        return is_same(sent->type, &sent->members, &received->members);
    }
    return received->npc_count <= sent->npc_count &&
           count_matched(sent->npcs, sent->npc_count, received) == received->npc_count;
}

bool judge_is_copy(const coproto_packet *sent, const coproto_packet *received) {
    action original = {
        .type = sent->type, .members = sent->members, .npcs = sent->npcs, .npc_count = sent->npc_count};
    return sent->type == received->type && is_gameplay(sent->type) && content_is_copy(&original, received) &&
           (received->npc_count > 0 || sent->npc_count == 0);
}

uint32_t content_nearest_changes(const action *sent, const coproto_packet *received) {
    if (sent->type != COPROTO_NPC_STATE) {
        return content_changes(sent->type, &sent->members, &received->members);
    }
    size_t matched = count_matched(sent->npcs, sent->npc_count, received);
    uint32_t nearest = matched < received->npc_count ? UNCHANGED[COPROTO_NPC_STATE].always : 0;
    for (size_t i = 0; matched < received->npc_count && i < sent->npc_count; i++) {
        uint32_t changes = content_changes(COPROTO_NPC_STATE, &sent->npcs[i], &received->npcs[matched]);
        if (__builtin_popcount(changes) < __builtin_popcount(nearest)) {
            nearest = changes;
        }
    }
    return nearest;
}

uint64_t content_type_hash(const coproto_packet *packet) {
    if (packet->type != COPROTO_UNKNOWN_TYPE) {
        return 0;
    }
    uint64_t hash = 1;
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(packet->json, "type"));
    for (; name != NULL && *name != '\0'; name++) {
        hash = hash * 131 + (unsigned char)*name;
    }
    return hash;
}
