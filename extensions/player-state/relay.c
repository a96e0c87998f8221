/* player-state in the reference relay. Each member travels in a packet of its own. */
#include "relay/state.h"

#include <cjson/cJSON.h>

static const char *const LASTING_MEMBERS[] = {"equippedItems", "appearance", "characterName"};

enum { LASTING_COUNT = sizeof LASTING_MEMBERS / sizeof *LASTING_MEMBERS };

typedef struct {
    cJSON *latest[LASTING_COUNT]; /* each is the member, with its name, or NULL */
} player;

static void compose_member(coproto_relay *relay, const coproto_session *owner, const cJSON *member) {
    cJSON tree = {.type = cJSON_Object, .child = (cJSON *)member};
    coproto_packet packet = {.type = coproto_type_find("playerState"), .json = &tree};
    coproto_record_set(&packet.members, COPROTO_PLAYER_ID, owner->id);
    coproto_record_set(&packet.members, coproto_member_of(packet.type, member->string), 1);
    coproto_relay_compose(relay, &packet);
}

/* NULL unless it is there, and sound. */
static const cJSON *member_of(const coproto_packet *packet, const char *name) {
    return coproto_record_has(&packet->members, coproto_member_of(packet->type, name))
               ? cJSON_GetObjectItemCaseSensitive(packet->json, name)
               : NULL;
}

static void forward_actions(coproto_relay *relay, const coproto_session *sender, const cJSON *actions) {
    compose_member(relay, sender, actions);
    for (coproto_session *peer = relay->sessions; peer != NULL; peer = peer->next) {
        if (peer->active && peer != sender && coproto_scope_is_relevant(relay, sender->scope, peer->scope)) {
            coproto_relay_send(relay, peer);
        }
    }
}

static void accepted(coproto_part *part, coproto_session *sender, const coproto_packet *packet) {
    if (packet->type != coproto_type_find("playerState")) {
        return;
    }
    player *self = coproto_part_state(part, sender);
    for (size_t i = 0; i < LASTING_COUNT; i++) {
        const cJSON *value = member_of(packet, LASTING_MEMBERS[i]);
        if (value != NULL) {
            cJSON_Delete(self->latest[i]);
            self->latest[i] = cJSON_Duplicate(value, true);
            part->relay->lacked_memory |= self->latest[i] == NULL;
            compose_member(part->relay, sender, value);
            coproto_relay_broadcast(part->relay, sender);
        }
    }
    const cJSON *actions = member_of(packet, "actionEvents");
    if (actions != NULL && actions->child != NULL) {
        forward_actions(part->relay, sender, actions);
    }
}

static void activated(coproto_part *part, coproto_session *newcomer) {
    for (const coproto_session *other = part->relay->sessions; other != NULL; other = other->next) {
        const player *known = coproto_part_state(part, other);
        for (size_t i = 0; i < LASTING_COUNT; i++) {
            if (known->latest[i] != NULL) {
                compose_member(part->relay, other, known->latest[i]);
                coproto_relay_send(part->relay, newcomer);
            }
        }
    }
}

static void free_session(void *state) {
    player *gone = state;
    for (size_t i = 0; i < LASTING_COUNT; i++) {
        cJSON_Delete(gone->latest[i]);
    }
}

const coproto_part_hooks coproto_player_state_relay = {.session_size = sizeof(player),
                                                       .accepted = accepted,
                                                       .activated = activated,
                                                       .free_session = free_session};
