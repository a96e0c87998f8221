/* game-client in the reference relay. The descriptors see to all but one member. */
#include "relay/state.h"

static void composing(coproto_packet *packet) {
    if (packet->type == COPROTO_SESSION_READY) {
        coproto_record_set(&packet->members, coproto_member_of(packet->type, "serverProtocolVersion"),
                           packet->members.value[COPROTO_PROTOCOL_VERSION]);
    }
}

const coproto_part_hooks coproto_game_client_relay = {.composing = composing};
