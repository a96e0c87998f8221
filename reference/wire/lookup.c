/* Finds types and members, by name or by number. */
#include "characters.h"
#include "coproto/descriptor.h"

coproto_type coproto_type_find(const char *name) {
    COPROTO_FOR_EACH_TYPE(type) {
        if (same_name(name, coproto_describe(type)->name)) {
            return type;
        }
    }
    return COPROTO_UNKNOWN_TYPE;
}

const coproto_field *coproto_field_find(const coproto_descriptor *descriptor, const char *name) {
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        if (same_name(name, coproto_field_name(field))) {
            return field;
        }
    }
    return NULL;
}

coproto_delivery coproto_type_delivery(coproto_type type) {
    return coproto_describe(type)->delivery;
}

const char *coproto_type_name(coproto_type type) {
    return coproto_describe(type)->name;
}

const char *coproto_member_name(coproto_member member) {
    return coproto_member_names[member];
}
