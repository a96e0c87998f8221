/* What a hit must meet beyond its descriptor. */
#include "state.h"

bool coproto_combat_take_hit(const coproto_relay *relay, coproto_session *sender,
                             const coproto_session *target, const coproto_record *hit) {
    if (!coproto_scope_is_relevant(relay, sender->scope, target->scope) ||
        hit->value[COPROTO_SEQUENCE] <= sender->last_sequence) {
        return false;
    }
    sender->last_sequence = hit->value[COPROTO_SEQUENCE];
    return true;
}
