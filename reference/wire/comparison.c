/* Whether a forwarded member is "unchanged", as the rules use that word. */
#include "coproto/descriptor.h"

#include <float.h>
#include <math.h>

bool coproto_same_value(const coproto_field *field, double sent, double received) {
    bool may_be_lowered = field->may_lower_above != 0 && sent > field->may_lower_above;
    if (sent == received || (may_be_lowered && received > 0 && received < sent)) {
        return true;
    }
    double difference = fabs(sent - received);
    if (field->precision == COPROTO_PRECISION_MILLISECOND) {
        return difference <= 0.001 + fabs(sent) * DBL_EPSILON;
    }
    if (coproto_field_kind(field) != COPROTO_KIND_NUMBER ||
        !(fabs(sent) < FLT_MAX && fabs(received) < FLT_MAX)) {
        return false;
    }
    /* Two spellings of one float can lie on either side of a rounding boundary. */
    return (float)sent == (float)received || difference <= fabs(sent) * (FLT_EPSILON / 2);
}

/* A string's zones bound its length, which a record does not keep, so any that is not flawed counts. */
static bool must_be_accepted(const coproto_check *check, double value) {
    return check->zones == NULL || check->kind == COPROTO_KIND_STRING ||
           coproto_check_zone(check, value)->ruling.fate == COPROTO_MUST_ACCEPT;
}

static bool differs(const coproto_field *field, const coproto_record *sent, const coproto_record *received) {
    double before = sent->value[field->member];
    double after = received->value[field->member];
    return before != after && !coproto_same_value(field, before, after);
}

static bool is_changed(const coproto_field *field, const coproto_record *sent,
                       const coproto_record *received) {
    coproto_member member = field->member;
    if (field->keeping == COPROTO_KEPT_ALWAYS) {
        return differs(field, sent, received);
    }
    if (field->keeping == COPROTO_NOT_KEPT || field->keeping == COPROTO_SET_BY_RELAY) {
        return false;
    }
    if (!coproto_record_has(sent, member)) {
        return field->keeping == COPROTO_KEPT_AND_NOT_ADDED && coproto_record_has(received, member);
    }
    if (field->keeping == COPROTO_KEPT_IF_MUST_ACCEPT) {
        return (!coproto_record_has(received, member) || differs(field, sent, received)) &&
               must_be_accepted(field->from_client, sent->value[member]);
    }
    return differs(field, sent, received);
}

const coproto_field *coproto_next_change(const coproto_descriptor *descriptor, const coproto_field *previous,
                                         const coproto_record *sent, const coproto_record *received) {
    const coproto_field *end = descriptor->fields + descriptor->field_count;
    for (const coproto_field *field = previous != NULL ? previous + 1 : descriptor->fields; field != end;
         field++) {
        if (is_changed(field, sent, received) && !coproto_record_is(sent, field->member, COPROTO_IS_FLAWED)) {
            return field;
        }
    }
    return NULL;
}
