/* Which places are relevant to each other. */
#include "state.h"

coproto_scope coproto_scope_of(const coproto_record *record) {
    return (coproto_scope){
        .cell = (uint32_t)record->value[COPROTO_CELL_ID],
        .worldspace = (uint32_t)record->value[COPROTO_WORLDSPACE_ID],
        .x = record->value[COPROTO_X],
        .y = record->value[COPROTO_Y],
    };
}

bool coproto_scope_is_relevant(const coproto_relay *relay, coproto_scope source, coproto_scope recipient) {
    if (source.cell == 0 || recipient.cell == 0 || source.cell == recipient.cell) {
        return true;
    }
    double radius = coproto_interest_radius(&relay->config.limits);
    double dx = source.x - recipient.x;
    double dy = source.y - recipient.y;
    return source.worldspace != 0 && source.worldspace == recipient.worldspace &&
           dx * dx + dy * dy <= radius * radius;
}
