#include "amendments.h"

#include "declared.h"

#include <stdlib.h>

/* Enough for all extensions together, as a test shows. */
enum { MOST_DESCRIPTORS = 16, MOST_FIELDS = 32, MOST_CHECKS = 32 };

typedef struct {
    coproto_descriptor descriptor;
    coproto_field fields[MOST_FIELDS];
    unsigned new_members;
} amendment;

static amendment amendments[MOST_DESCRIPTORS];
static coproto_check checks[MOST_CHECKS];
static size_t amendment_count, check_count;

static size_t take_place(size_t *count, size_t most) {
    if (*count == most) {
        abort();
    }
    return (*count)++;
}

static coproto_descriptor *changeable(const coproto_descriptor *original) {
    for (size_t i = 0; i < amendment_count; i++) {
        if (&amendments[i].descriptor == original) {
            return &amendments[i].descriptor;
        }
    }
    amendment *made = &amendments[take_place(&amendment_count, MOST_DESCRIPTORS)];
    *made = (amendment){.descriptor = *original};
    made->descriptor.fields = made->fields;
    made->descriptor.field_count = 0;
    coproto_add_fields(&made->descriptor, original->fields, original->field_count);
    return &made->descriptor;
}

coproto_descriptor *coproto_amend(coproto_type type) {
    coproto_descriptor *amended = changeable(coproto_describe(type));
    if ((unsigned)type < COPROTO_KNOWN_TYPES) {
        coproto_descriptors_in_use[type] = amended;
    }
    return amended;
}

coproto_descriptor *coproto_amend_entries(coproto_descriptor *amended) {
    coproto_descriptor *entries = changeable(amended->entries);
    amended->entries = entries;
    return entries;
}

coproto_descriptor *coproto_add_type(coproto_descriptor outline) {
    outline.client_sends = outline.sender != COPROTO_SENT_BY_RELAY;
    outline.relay_sends = !outline.client_sends || outline.audience != COPROTO_TO_NOBODY;
    outline.is_of_extension = true;
    coproto_descriptor *added = changeable(&outline);
    coproto_declare_type(added);
    return added;
}

void coproto_add_fields(coproto_descriptor *amended, const coproto_field *fields, size_t count) {
    amendment *owner = (amendment *)amended;
    for (size_t i = 0; i < count; i++) {
        coproto_field *added = &owner->fields[take_place(&amended->field_count, MOST_FIELDS)];
        *added = fields[i];
        if (added->name != NULL) {
            added->member = (coproto_member)(COPROTO_MEMBER_COUNT + owner->new_members++);
        }
    }
}

coproto_field *coproto_amend_field(coproto_descriptor *amended, const char *name) {
    return (coproto_field *)coproto_field_find(amended, name);
}

coproto_check *coproto_amend_check(const coproto_check **amended) {
    coproto_check *copy = &checks[take_place(&check_count, MOST_CHECKS)];
    *copy = **amended;
    *amended = copy;
    return copy;
}

void coproto_forget_amendments(void) {
    amendment_count = check_count = 0;
    for (int type = 0; type < COPROTO_KNOWN_TYPES; type++) {
        coproto_descriptors_in_use[type] = &coproto_descriptors[type];
    }
}
