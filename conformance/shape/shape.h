/* A user's JSON Schema, ready for use. It has the keywords that `relaycheck schema` writes. */
#ifndef SHAPE_SHAPE_H
#define SHAPE_SHAPE_H

#include "shape/regex.h"

#include <cjson/cJSON.h>
#include <coproto/packet.h>

typedef enum {
    KIND_STRING = 1,
    KIND_INTEGER = 2,
    KIND_FRACTION = 4, /* any other number */
    KIND_BOOLEAN = 8,
    KIND_LIST = 16,
    KIND_OBJECT = 32,
    KIND_NULL = 64,
    KIND_NUMBER = KIND_INTEGER | KIND_FRACTION,
    KIND_ANY = 127
} value_kind;

/* Infinite where there is no bound. */
typedef struct {
    double least, most;
} bounds;

typedef struct shape shape;
typedef LIST(shape *) shape_list;

typedef struct {
    const char *name;
    const cJSON *source; /* where it is first named */
    shape *value;
    bool is_required;
} shape_member;

/* It points into the tree that it was read from. */
struct shape {
    unsigned kinds; /* of value_kind */
    const cJSON *constant;
    bounds inclusive, exclusive, length, item_count;
    regex pattern;
    shape *items; /* may be NULL */
    LIST(shape_member) members;
    shape_list all_of; /* a $ref too */
    shape_list any_of;
    shape *condition, *if_met, *if_unmet; /* all three, or none */

    /* It and all within it that describe the same value, but for conditions. */
    shape_list parts;
};

typedef struct {
    const cJSON *at;
    text cause;
} shape_mistake;

/* The schema has no name twice in an object. NULL on a mistake. */
shape *shape_read(const cJSON *schema, shape_mistake *mistake);
void shape_free(shape *freed);
/* Its parts then say nothing of that member. */
void shape_forget_member(shape *changed, const char *name);

/* The kinds that a value which fits can have. */
unsigned shape_kinds(const shape *wanted);
/* What the parts say of a member or of a list's items, or NULL. `wanted` may be NULL too. */
const shape *shape_of_member(const shape *wanted, const char *name);
const shape *shape_of_items(const shape *wanted);

typedef struct {
    coproto_fate fate; /* MUST_ACCEPT, MUST_REJECT, or MAY_ACCEPT where relays may differ */
    const char *member,
        *message; /* of a misfit: the outermost member that holds it, if any, and what it is */
} shape_fit;

/* The value is one that libcoproto has read. In a relay's, an optional member may have been filled in (O-6).
 */
shape_fit shape_fit_of(const shape *wanted, const cJSON *value, bool is_relays);
/* A number that two values share if one is an unchanged copy of the other. */
double shape_digest(const shape *wanted, const cJSON *value);

/* Whether libcoproto has put a stand-in for a NUL, a lone surrogate or a stray byte, which parsers read
 * differently. */
bool value_has_stand_in(const cJSON *value);

/* Null, zero, false or empty: what a relay that has a slot for a member writes when it is absent. */
static inline bool value_is_nothing(const cJSON *value) {
    return cJSON_IsString(value) ? value->valuestring[0] == '\0'
                                 : !cJSON_IsTrue(value) && value->valuedouble == 0 && value->child == NULL;
}

#endif
