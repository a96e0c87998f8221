/* A packet type of the relay's own, as the descriptor that the rest of the program reads. */
#ifndef DIALECT_OWN_TYPE_H
#define DIALECT_OWN_TYPE_H

#include "shape/shape.h"

#include <coproto/descriptor.h>

/* Those of a type's or member's name. */
#define OWN_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+:"

enum { OWN_TYPE_COMMON_MEMBERS = 3 /* playerId, serverTime and targetPlayerId */ };

typedef struct {
    coproto_descriptor descriptor;
    const cJSON *schema; /* as the user wrote it */
    shape *whole;
    shape *content; /* the same, but for `type` and the members that the protocol describes */

    coproto_field fields[OWN_TYPE_COMMON_MEMBERS + COPROTO_MAX_DECLARED_MEMBERS];
    coproto_check sender_id, target_id;
    coproto_zone id_zones[2];
} own_type;

/* Takes a zeroed type whose descriptor has a name, a sender and an audience. It must not move afterwards. */
bool own_type_read_schema(own_type *made, const cJSON *schema, shape_mistake *mistake);
/* Finishes it, and makes it known to the library. */
void own_type_declare(own_type *made, coproto_rule rule);
void own_type_free(own_type *freed);

/* The type must be a declared one. */
static inline const own_type *own_type_of(coproto_type type) {
    return (const own_type *)coproto_describe(type);
}

/* Its rule's text. */
void own_type_add_wording(const own_type *type, text *out);
/* Adds a packet with the members of `object`, which is JSON text. `target` is used if the type has one. */
void own_type_add_packet(const own_type *type, const char *target, const char *object, text *out);

#endif
