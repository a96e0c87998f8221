/* Who gets a gameplay packet. */
#include "state.h"

enum { INTEREST_RADIUS = 8192, MAX_NPCS = 64 };

static coproto_scope scope_of(const coproto_record *record) {
    return (coproto_scope){
        .cell = (uint32_t)record->value[COPROTO_CELL_ID],
        .worldspace = (uint32_t)record->value[COPROTO_WORLDSPACE_ID],
        .x = record->value[COPROTO_X],
        .y = record->value[COPROTO_Y],
    };
}

static bool is_relevant(coproto_scope source, coproto_scope recipient) {
    if (source.cell == 0 || recipient.cell == 0 || source.cell == recipient.cell) {
        return true;
    }
    double dx = source.x - recipient.x;
    double dy = source.y - recipient.y;
    return source.worldspace != 0 && source.worldspace == recipient.worldspace &&
           dx * dx + dy * dy <= INTEREST_RADIUS * INTEREST_RADIUS;
}

static bool is_peer(const coproto_session *session, const coproto_session *sender) {
    return session->active && session != sender;
}

static void forward_transform(coproto_relay *relay, coproto_session *sender, coproto_packet *packet) {
    sender->scope = scope_of(&packet->members);
    coproto_relay_compose(relay, packet);
    for (const coproto_session *peer = relay->sessions; peer != NULL; peer = peer->next) {
        if (is_peer(peer, sender) && is_relevant(sender->scope, peer->scope)) {
            coproto_relay_send(relay, peer->connection);
        }
    }
}

/* A bit for each entry; a usable snapshot has at most MAX_NPCS. */
static uint64_t relevant_npcs(const coproto_packet *snapshot, coproto_scope recipient) {
    uint64_t chosen = 0;
    for (size_t i = 0; i < snapshot->npc_count; i++) {
        chosen |= (uint64_t)is_relevant(scope_of(&snapshot->npcs[i]), recipient) << i;
    }
    return chosen;
}

static void compose_npcs(coproto_relay *relay, const coproto_packet *snapshot, uint64_t chosen) {
    coproto_record entries[MAX_NPCS];
    coproto_packet part = {.type = COPROTO_NPC_STATE, .members = snapshot->members, .npcs = entries};
    for (size_t i = 0; i < snapshot->npc_count; i++) {
        if (chosen >> i & 1) {
            entries[part.npc_count++] = snapshot->npcs[i];
        }
    }
    coproto_relay_compose(relay, &part);
}

/* Peers in a row that see the same entries share one encoding. */
static void forward_npcs(coproto_relay *relay, const coproto_session *host, const coproto_packet *snapshot) {
    uint64_t composed = 0;
    compose_npcs(relay, snapshot, composed);
    for (const coproto_session *peer = relay->sessions; peer != NULL; peer = peer->next) {
        if (!is_peer(peer, host)) {
            continue;
        }
        uint64_t chosen = relevant_npcs(snapshot, peer->scope);
        if (chosen != composed) {
            compose_npcs(relay, snapshot, chosen);
            composed = chosen;
        }
        coproto_relay_send(relay, peer->connection);
    }
}

static bool forward_hit(coproto_relay *relay, coproto_session *sender, coproto_packet *packet) {
    const double *value = packet->members.value;
    const coproto_session *target = coproto_roster_find(relay, (uint32_t)value[COPROTO_TARGET_PLAYER_ID]);
    if (target == NULL || !is_peer(target, sender) || !is_relevant(sender->scope, target->scope) ||
        value[COPROTO_SEQUENCE] <= sender->last_sequence) {
        return false;
    }
    sender->last_sequence = value[COPROTO_SEQUENCE];
    coproto_relay_compose(relay, packet);
    coproto_relay_send(relay, target->connection);
    return true;
}

bool coproto_relay_forward(coproto_relay *relay, coproto_session *sender, coproto_packet *packet) {
    packet->members.readable &= ~packet->members.flawed; /* drops bad animation values (TRN-9) */
    coproto_record_set(&packet->members, COPROTO_PLAYER_ID, sender->id);
    if (packet->type == COPROTO_TRANSFORM) {
        forward_transform(relay, sender, packet);
        return true;
    }
    if (packet->type == COPROTO_COMBAT_HIT) {
        return forward_hit(relay, sender, packet);
    }
    if (sender != relay->host) {
        return false;
    }
    if (packet->type == COPROTO_NPC_STATE) {
        forward_npcs(relay, sender, packet);
    } else {
        coproto_relay_compose(relay, packet);
        coproto_relay_broadcast(relay, sender);
    }
    return true;
}
