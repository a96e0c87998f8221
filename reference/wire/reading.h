/* Reads one member as a given kind, without judging it. */
#ifndef COPROTO_WIRE_READING_H
#define COPROTO_WIRE_READING_H

#include "coproto/descriptor.h"

#include <cjson/cJSON.h>

typedef struct {
    coproto_form form;
    bool readable;
    double value; /* of a string or a list, its length */
} reading;

/* `item` is NULL for a missing member. */
reading coproto_read_member(const cJSON *item, coproto_kind kind);
reading coproto_read_form_id(const char *text);
/* Describes a form, for an issue. */
const char *coproto_form_message(coproto_form form, coproto_kind kind);

static inline reading readable(coproto_form form, double value) {
    return (reading){form, true, value};
}

static inline reading unreadable(coproto_form form) {
    return (reading){form, false, 0};
}

#endif
