/* cell-authority in the runner's clients: a snapshot names its area and epoch. */
#include "driver/adapting.h"

/* The last notice about the client's own area. */
typedef struct {
    double cell, worldspace, epoch, owner;
} resident;

static bool is_in_area(const coproto_record *place, double cell, double worldspace) {
    return place->value[COPROTO_CELL_ID] == cell && place->value[COPROTO_WORLDSPACE_ID] == worldspace;
}

static void hear(play *self, script_client *who, void *state, const coproto_packet *notice) {
    (void)self;
    resident told = {
        coproto_value_of(notice, "authorityCellId"), coproto_value_of(notice, "authorityWorldspaceId"),
        coproto_value_of(notice, "authorityEpoch"), coproto_value_of(notice, "authorityPlayerId")};
    /* A relay may tell of a change before the client enters, and not again. It is then not the owner. */
    if (is_in_area(&who->place, told.cell, told.worldspace)) {
        *(resident *)state = told;
    }
}

static bool is_given(const coproto_packet *packet, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(packet->json, name) != NULL;
}

static const char *obstacle_to(const script_client *who, const resident *told,
                               const coproto_packet *snapshot) {
    if (!coproto_record_has(&snapshot->members, COPROTO_NPCS) || (!who->ready && who->placed_at == 0)) {
        return NULL;
    }
    if (!is_in_area(&who->place, told->cell, told->worldspace) || told->owner != who->id ||
        told->owner == 0) {
        return "is a snapshot from a client that owns no area";
    }
    for (size_t i = 0; i < snapshot->npc_count; i++) {
        if (snapshot->npcs[i].fate < COPROTO_MAY_ACCEPT &&
            !is_in_area(&snapshot->npcs[i], told->cell, told->worldspace)) {
            return "is a snapshot with an entry outside its sender's area";
        }
    }
    return NULL;
}

static void adapt(play *self, script_client *who, void *state, adaptation *line) {
    const resident *told = state;
    const coproto_packet *snapshot = line->packet;
    /* Of the clients that one step sends into an area, the first is to own it. */
    if (snapshot->type == COPROTO_TRANSFORM && !line->is_as_written && !line->is_rushed && line->may_wait) {
        play_await_owed(self);
    }
    if (snapshot->type != COPROTO_NPC_STATE || line->is_as_written) {
        return;
    }
    if (!is_given(snapshot, "authorityEpoch")) {
        line->obstacle = obstacle_to(who, told, snapshot);
        /* Only a script can mean to have a snapshot rejected. */
        line->does_harm = line->obstacle != NULL && self->current->kind == STEP_FREE_PLAY;
        text_printf(&line->members, ",\"authorityEpoch\":%.0f", told->epoch >= 1 ? told->epoch : 1);
    }
    const double *area =
        (who->placed_at != 0 || snapshot->npc_count == 0 ? &who->place : snapshot->npcs)->value;
    if (!is_given(snapshot, "authorityCellId")) {
        text_printf(&line->members, ",\"authorityCellId\":\"%08X\"",
                    area[COPROTO_CELL_ID] != 0 ? (unsigned)area[COPROTO_CELL_ID] : 1);
    }
    if (!is_given(snapshot, "authorityWorldspaceId") && area[COPROTO_WORLDSPACE_ID] != 0) {
        text_printf(&line->members, ",\"authorityWorldspaceId\":\"%08X\"",
                    (unsigned)area[COPROTO_WORLDSPACE_ID]);
    }
}

const client_hooks cell_authority_client = {.extension = "cell-authority",
                                            .client_size = sizeof(resident),
                                            .adapt = adapt,
                                            .heard_type = "npcAuthority",
                                            .hear = hear};
