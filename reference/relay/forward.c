/* Who gets a client's packet, by its descriptor. */
#include "state.h"

enum { MAX_NPCS = 64 };

static bool is_peer(const coproto_session *session, const coproto_session *sender) {
    return session->active && session != sender;
}

static void forward_to_relevant(coproto_relay *relay, const coproto_session *sender, coproto_packet *packet) {
    coproto_relay_compose(relay, packet);
    for (coproto_session *peer = relay->sessions; peer != NULL; peer = peer->next) {
        if (is_peer(peer, sender) && coproto_scope_is_relevant(relay, sender->scope, peer->scope)) {
            coproto_relay_send(relay, peer);
        }
    }
}

/* A bit for each entry; a usable snapshot has at most MAX_NPCS. */
static uint64_t relevant_npcs(const coproto_relay *relay, const coproto_packet *snapshot,
                              coproto_scope recipient) {
    uint64_t chosen = 0;
    for (size_t i = 0; i < snapshot->npc_count; i++) {
        chosen |= (uint64_t)coproto_scope_is_relevant(relay, coproto_scope_of(&snapshot->npcs[i]), recipient)
                  << i;
    }
    return chosen;
}

static void compose_npcs(coproto_relay *relay, const coproto_packet *snapshot, uint64_t chosen) {
    coproto_record entries[MAX_NPCS];
    coproto_packet part = {.type = snapshot->type, .members = snapshot->members, .npcs = entries};
    for (size_t i = 0; i < snapshot->npc_count; i++) {
        if (chosen >> i & 1) {
            entries[part.npc_count++] = snapshot->npcs[i];
        }
    }
    coproto_relay_compose(relay, &part);
}

/* Peers in a row that see the same entries share one encoding. */
static void forward_npcs(coproto_relay *relay, const coproto_session *sender,
                         const coproto_packet *snapshot) {
    uint64_t composed = 0;
    compose_npcs(relay, snapshot, composed);
    for (coproto_session *peer = relay->sessions; peer != NULL; peer = peer->next) {
        if (!is_peer(peer, sender)) {
            continue;
        }
        uint64_t chosen = relevant_npcs(relay, snapshot, peer->scope);
        if (chosen != composed) {
            compose_npcs(relay, snapshot, chosen);
            composed = chosen;
        }
        coproto_relay_send(relay, peer);
    }
}

static bool forward_to_target(coproto_relay *relay, coproto_session *sender, coproto_packet *packet) {
    coproto_session *target =
        coproto_roster_find(relay, (uint32_t)packet->members.value[COPROTO_TARGET_PLAYER_ID]);
    if (target == NULL || !is_peer(target, sender) ||
        (packet->type == COPROTO_COMBAT_HIT &&
         !coproto_combat_take_hit(relay, sender, target, &packet->members))) {
        return false;
    }
    coproto_relay_compose(relay, packet);
    coproto_relay_send(relay, target);
    return true;
}

/* A usable packet can still have some, such as a bad animation value (TRN-9). */
static void drop_flawed_members(const coproto_descriptor *descriptor, coproto_record *record) {
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        if (coproto_record_is(record, field->member, COPROTO_IS_FLAWED)) {
            coproto_record_mark(record, field->member, COPROTO_IS_READABLE, false);
        }
    }
}

static bool send_to_audience(coproto_relay *relay, coproto_session *sender, coproto_packet *packet) {
    switch (coproto_describe(packet->type)->audience) {
    case COPROTO_TO_NOBODY:
    case COPROTO_TO_MEMBER_BY_MEMBER:
        break;
    case COPROTO_TO_EVERYONE:
        coproto_relay_compose(relay, packet);
        coproto_relay_broadcast(relay, sender);
        break;
    case COPROTO_TO_RELEVANT:
        forward_to_relevant(relay, sender, packet);
        break;
    case COPROTO_TO_TARGET:
        return forward_to_target(relay, sender, packet);
    case COPROTO_TO_ENTRY_BY_ENTRY:
        forward_npcs(relay, sender, packet);
        break;
    }
    return true;
}

bool coproto_relay_forward(coproto_relay *relay, coproto_session *sender, coproto_packet *packet) {
    const coproto_descriptor *descriptor = coproto_describe(packet->type);
    if (descriptor->sender == COPROTO_SENT_BY_HOST && sender != relay->host) {
        return false;
    }
    FOR_EACH_PART_WITH(admits, part, relay) {
        if (!part->hooks->admits(part, sender, packet)) {
            return false;
        }
    }
    drop_flawed_members(descriptor, &packet->members);
    coproto_record_set(&packet->members, COPROTO_PLAYER_ID, sender->id);
    if (descriptor->sets_scope) {
        sender->scope = coproto_scope_of(&packet->members);
    }
    if (!send_to_audience(relay, sender, packet)) {
        return false;
    }
    FOR_EACH_PART_WITH(accepted, part, relay) {
        part->hooks->accepted(part, sender, packet);
    }
    return true;
}
