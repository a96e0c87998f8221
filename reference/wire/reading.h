/* Reads one member as a given kind, without judging it. */
#ifndef COPROTO_WIRE_READING_H
#define COPROTO_WIRE_READING_H

#include "coproto/descriptor.h"

#include <cjson/cJSON.h>

typedef struct {
    coproto_form form;
    bool readable;
    double value;        /* of a string or a list, its length */
    const char *message; /* what is wrong with a tree */
} reading;

/* `item` is NULL for a missing member. */
reading coproto_read_member(const cJSON *item, const coproto_check *check);
reading coproto_read_form_id(const char *text);
/* Describes its form, for an issue. */
const char *coproto_reading_message(reading got, coproto_kind kind);

static inline reading readable(coproto_form form, double value) {
    return (reading){.form = form, .readable = true, .value = value};
}

static inline reading unreadable(coproto_form form) {
    return (reading){.form = form};
}

#endif
