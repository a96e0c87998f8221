#include "dialect/appraisal.h"

#include "dialect/own_type.h"

/* A member that is not entered need not arrive unchanged: relays may read it differently, or mend it. */
static void enter_members(const own_type *type, coproto_packet *packet, bool only_sure_ones) {
    COPROTO_FOR_EACH_FIELD(field, &type->descriptor) {
        const cJSON *value =
            field->is_declared ? cJSON_GetObjectItemCaseSensitive(packet->json, field->name) : NULL;
        const shape *wanted = value != NULL ? shape_of_member(type->content, field->name) : NULL;
        if (value == NULL ||
            (only_sure_ones &&
             (shape_fit_of(wanted, value, false).fate != COPROTO_MUST_ACCEPT || value_has_stand_in(value)))) {
            continue;
        }
        bool is_number = coproto_field_kind(field) == COPROTO_KIND_NUMBER && cJSON_IsNumber(value);
        coproto_record_set(&packet->members, field->member,
                           is_number ? value->valuedouble : shape_digest(wanted, value));
    }
}

coproto_appraisal appraise_own_packet(coproto_packet *packet, bool by_relay_rules) {
    const own_type *type = own_type_of(packet->type);
    coproto_fate so_far = packet->members.fate;
    shape_fit fit = shape_fit_of(type->content, packet->json, by_relay_rules);
    if (by_relay_rules || so_far == COPROTO_MUST_REJECT || fit.fate == COPROTO_MUST_REJECT) {
        enter_members(type, packet, false);
    } else if (so_far < COPROTO_MAY_ACCEPT) {
        enter_members(type, packet, true);
    }
    if (fit.fate == COPROTO_MUST_REJECT) {
        return (coproto_appraisal){
            {fit.fate, type->descriptor.rules.content, COPROTO_REPORTED | COPROTO_UNUSABLE},
            fit.member,
            fit.message};
    }
    /* A relay overwrites a playerId, and may or may not hold it to the schema first. */
    bool is_open =
        !by_relay_rules && (fit.fate != COPROTO_MUST_ACCEPT ||
                            shape_fit_of(type->whole, packet->json, false).fate != COPROTO_MUST_ACCEPT);
    return (coproto_appraisal){.ruling = {.fate = is_open ? COPROTO_MAY_ACCEPT : COPROTO_MUST_ACCEPT,
                                          .effects = is_open ? COPROTO_UNUSABLE : 0}};
}
