/* The packets as data. The validator and the encoder know no member, bound or rule beyond these. */
#ifndef COPROTO_TABLES_H
#define COPROTO_TABLES_H

#include "coproto/packet.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    COPROTO_KIND_NUMBER,
    COPROTO_KIND_INTEGER,
    COPROTO_KIND_FORM_ID,
    COPROTO_KIND_BOOLEAN,
    COPROTO_KIND_STRING,
    COPROTO_KIND_ENTRIES /* a list of NPC entries; its value is their count */
} coproto_kind;

/* How a member came, whatever its value. */
typedef enum {
    COPROTO_FORM_PLAIN,
    COPROTO_FORM_MISSING,
    COPROTO_FORM_NULL,
    COPROTO_FORM_WRONG_KIND, /* also an integer with a fraction */
    COPROTO_FORM_NOT_FINITE,
    COPROTO_FORM_AS_FLOAT, /* an integer written as 3.0 or 3e0 */
    /* FormIDs only: */
    COPROTO_FORM_EMPTY,
    COPROTO_FORM_LOWER_CASE,
    COPROTO_FORM_SHORT,
    COPROTO_FORM_LOOSE,       /* in a spelling that TRN-8 rejects */
    COPROTO_FORM_NOT_HEX,     /* a string that is no hex number at all */
    COPROTO_FORM_WIDE_STRING, /* negative or over 32 bits */
    COPROTO_FORM_WIDE_NUMBER, /* the same, as a JSON number */
    COPROTO_FORM_COUNT
} coproto_form;

enum {
    COPROTO_REPORTED = 1, /* it is listed as an issue */
    COPROTO_FLAWED = 2,   /* the member's `flawed` bit is set */
    COPROTO_UNUSABLE = 4, /* the reference relay does not take the packet */
    COPROTO_VOID = 8      /* the value stands for "none", so it is not `readable` */
};

/* What the rules make of one form or range of values. Zeroed, it finds nothing to say. */
typedef struct {
    coproto_fate fate;
    coproto_rule rule;
    unsigned effects;
} coproto_ruling;

typedef struct {
    double least, most; /* inclusive */
    coproto_ruling ruling;
    const char *message; /* if the ruling is reported */
} coproto_zone;

typedef struct {
    coproto_kind kind;
    /* The first zone that holds a value decides, and the last one holds every value. May be NULL. */
    const coproto_zone *zones;
    coproto_ruling forms[COPROTO_FORM_COUNT];
} coproto_check;

typedef struct {
    coproto_member member;
    const coproto_check *from_client, *from_relay; /* NULL for a side that never sends the type */
} coproto_field;

typedef struct {
    const char *name;
    bool client_sends, relay_sends;
    const coproto_field *fields; /* in the order that the encoder writes them */
    size_t field_count;
} coproto_layout;

extern const coproto_layout coproto_layouts[COPROTO_KNOWN_TYPES];
extern const coproto_layout coproto_entry_layout;
extern const coproto_delivery coproto_deliveries[COPROTO_KNOWN_TYPES];
extern const char *const coproto_member_names[COPROTO_MEMBER_COUNT];

static inline bool coproto_check_is_required(const coproto_check *check) {
    return (check->forms[COPROTO_FORM_MISSING].effects & COPROTO_FLAWED) != 0;
}

#ifdef __cplusplus
}
#endif
#endif
