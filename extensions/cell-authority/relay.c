/* cell-authority in the reference relay: who owns each area, and at which epoch. */
#include "relay/state.h"

enum { REMEMBERED_AREAS = 4096 };

typedef struct {
    uint32_t cell, worldspace;
    uint32_t owner, epoch;
} area;

typedef struct {
    area areas[REMEMBERED_AREAS];
    size_t count, next_to_forget;
} atlas;

typedef struct {
    area *in; /* NULL without a scope */
} resident;

static area *area_of(const coproto_part *part, const coproto_session *session) {
    return ((resident *)coproto_part_state(part, session))->in;
}

static bool is_area(const area *each, double cell, double worldspace) {
    return each != NULL && each->cell == cell && each->worldspace == worldspace;
}

/* NULL if every area that is remembered has clients in it. */
static area *find_area(atlas *known, coproto_scope scope) {
    for (size_t i = 0; i < known->count; i++) {
        if (is_area(&known->areas[i], scope.cell, scope.worldspace)) {
            return &known->areas[i];
        }
    }
    area *unused = known->count < REMEMBERED_AREAS ? &known->areas[known->count++] : NULL;
    for (size_t tried = 0; unused == NULL && tried < REMEMBERED_AREAS; tried++) {
        area *next = &known->areas[known->next_to_forget++ % REMEMBERED_AREAS];
        unused = next->owner == 0 ? next : NULL;
    }
    if (unused != NULL) {
        *unused = (area){.cell = scope.cell, .worldspace = scope.worldspace};
    }
    return unused;
}

static void set_member(coproto_packet *packet, const char *name, uint32_t value) {
    coproto_record_set(&packet->members, coproto_member_of(packet->type, name), value);
}

static void compose_notice(coproto_relay *relay, const area *about) {
    coproto_packet notice = {.type = coproto_type_find("npcAuthority")};
    set_member(&notice, "authorityPlayerId", about->owner);
    set_member(&notice, "authorityEpoch", about->epoch);
    set_member(&notice, "authorityCellId", about->cell);
    if (about->worldspace != 0) {
        set_member(&notice, "authorityWorldspaceId", about->worldspace);
    }
    coproto_relay_compose(relay, &notice);
}

/* Gives the area to the lowest id in it, or to nobody. */
static void elect(const coproto_part *part, area *vacant) {
    const coproto_session *lowest = part->relay->sessions;
    while (lowest != NULL && area_of(part, lowest) != vacant) {
        lowest = lowest->next;
    }
    vacant->owner = lowest != NULL ? lowest->id : 0;
    vacant->epoch++;
    compose_notice(part->relay, vacant);
    coproto_relay_broadcast(part->relay, NULL);
}

static void leave_area(coproto_part *part, coproto_session *session) {
    resident *leaver = coproto_part_state(part, session);
    area *left = leaver->in;
    leaver->in = NULL;
    if (left != NULL && left->owner == session->id) {
        elect(part, left);
    }
}

static bool admits(coproto_part *part, coproto_session *sender, const coproto_packet *packet) {
    const area *own = area_of(part, sender);
    return packet->type != COPROTO_NPC_STATE ||
           (is_area(own, coproto_value_of(packet, "authorityCellId"),
                    coproto_value_of(packet, "authorityWorldspaceId")) &&
            own->owner == sender->id && own->epoch == coproto_value_of(packet, "authorityEpoch"));
}

static void accepted(coproto_part *part, coproto_session *sender, const coproto_packet *packet) {
    resident *mover = coproto_part_state(part, sender);
    if (packet->type != COPROTO_TRANSFORM ||
        is_area(mover->in, sender->scope.cell, sender->scope.worldspace)) {
        return;
    }
    leave_area(part, sender);
    mover->in = find_area(part->state, sender->scope);
    if (mover->in == NULL) {
        part->relay->lacked_memory = true;
    } else if (mover->in->owner == 0) {
        elect(part, mover->in);
    } else {
        compose_notice(part->relay, mover->in);
        coproto_relay_send(part->relay, sender);
    }
}

const coproto_part_hooks coproto_cell_authority_relay = {.state_size = sizeof(atlas),
                                                         .session_size = sizeof(resident),
                                                         .admits = admits,
                                                         .accepted = accepted,
                                                         .left = leave_area};
