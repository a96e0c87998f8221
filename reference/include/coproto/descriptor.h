/* The protocol as data: one descriptor for each packet type. docs/extending.md says how to add to them. */
#ifndef COPROTO_DESCRIPTOR_H
#define COPROTO_DESCRIPTOR_H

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
    COPROTO_KIND_ENTRIES, /* a list of NPC entries; its value is their count */
    COPROTO_KIND_TREE     /* any JSON value that its check's reader takes; its value is a digest */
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
    COPROTO_FORM_LOOSE,       /* in a spelling that TRN-8 rejects; of a tree, one that the rules leave open */
    COPROTO_FORM_NOT_HEX,     /* a string that is no hex number at all */
    COPROTO_FORM_WIDE_STRING, /* negative or over 32 bits */
    COPROTO_FORM_WIDE_NUMBER, /* the same, as a JSON number */
    COPROTO_FORM_COUNT
} coproto_form;

enum {
    COPROTO_REPORTED = 1, /* it is listed as an issue */
    COPROTO_FLAWED = 2,   /* the member is marked as flawed */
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
    coproto_form form;   /* PLAIN, LOOSE or WRONG_KIND */
    double digest;       /* equal for values that count as unchanged, and never 0 */
    const char *message; /* for WRONG_KIND */
} coproto_tree_reading;

typedef struct {
    coproto_tree_reading (*read)(const struct cJSON *value);
    const char *schema;         /* the JSON Schema of the values that it reads, as near as one can say that */
    const char *const *samples; /* some of them, up to a NULL */
    bool is_personal;           /* no rule reads the strings in it, and they may tell who a player is */
} coproto_tree;

typedef struct {
    coproto_kind kind;
    /* The first zone that holds a value decides, and the last one holds every value. For a string, they
     * bound its length in bytes. May be NULL. */
    const coproto_zone *zones;
    coproto_ruling forms[COPROTO_FORM_COUNT];
    const coproto_tree *tree; /* for that kind */
} coproto_check;

/* How near a forwarded value must be to the one that was sent. */
typedef enum {
    COPROTO_PRECISION_OF_KIND, /* a number as a 32-bit float, and any other kind exactly */
    COPROTO_PRECISION_MILLISECOND
} coproto_precision;

/* When a member must arrive unchanged. One that was flawed when sent never must. */
typedef enum {
    COPROTO_KEPT_ALWAYS,         /* an absent one counts as 0, false or "" */
    COPROTO_KEPT_AND_NOT_ADDED,  /* the same, but not even a zero may stand for an absent one */
    COPROTO_KEPT_IF_SENT,        /* the relay's default for an absent one is its own affair */
    COPROTO_KEPT_IF_MUST_ACCEPT, /* if sent with a value that every relay must accept; a zero stays too */
    COPROTO_NOT_KEPT,            /* no rule asks for it; of a list, the entries are compared instead */
    COPROTO_SET_BY_RELAY
} coproto_keeping;

/* A member, as one type has it. With only the first three set, a relay must forward it unchanged. */
typedef struct {
    coproto_member member;
    const coproto_check *from_client, *from_relay; /* NULL for a side that never sends the type */
    coproto_keeping keeping;
    coproto_precision precision;
    coproto_rule change_rule;  /* NONE for the type's own; read it with coproto_change_rule */
    coproto_rule related_rule; /* a second rule that a change may point to, or NONE */
    const char *name;       /* of a member that is not built in; read any member's with coproto_field_name */
    bool is_declared;       /* its type's appraiser judges it, and no check */
    bool follows_state;     /* a client takes its value from the state of the session */
    double may_lower_above; /* a relay may lower a value above this; 0 if it may lower none */
} coproto_field;

typedef enum { COPROTO_SENT_BY_ANY_CLIENT, COPROTO_SENT_BY_HOST, COPROTO_SENT_BY_RELAY } coproto_sender;

/* The active clients to which a relay forwards a packet. None is owed a packet of its own. */
typedef enum {
    COPROTO_TO_NOBODY,
    COPROTO_TO_EVERYONE,
    COPROTO_TO_RELEVANT,        /* those to which the sender's scope is relevant */
    COPROTO_TO_TARGET,          /* the one that targetPlayerId names */
    COPROTO_TO_ENTRY_BY_ENTRY,  /* each gets the entries that are relevant to it */
    COPROTO_TO_MEMBER_BY_MEMBER /* its extension routes each member apart */
} coproto_audience;

/* What a relay may keep, to repeat as catch-up (O-7). */
typedef enum {
    COPROTO_NOT_CACHED,
    COPROTO_CACHED_FOR_EACH_SENDER, /* each client's latest, until that client leaves */
    COPROTO_CACHED_LATEST_OF_ALL    /* one packet for each cache key, even after its sender has left */
} coproto_caching;

/* When a client may be sent what is cached. */
typedef enum { COPROTO_ON_ACTIVATION, COPROTO_ON_ACTIVATION_OR_NEW_SCOPE } coproto_catch_up;

enum { COPROTO_MAX_ACCEPTANCE_RULES = 6, COPROTO_MAX_CACHE_KEYS = 2 };

/* Each is NONE where the type has no such rule. */
typedef struct {
    coproto_rule routing; /* it goes to its audience, once and in order, or the relay sends it when due */
    coproto_rule content; /* it arrives unchanged */
    coproto_rule wrong_sender; /* it is rejected from a client that may not send it */
    coproto_rule acceptance[COPROTO_MAX_ACCEPTANCE_RULES]; /* others that promise that a relay takes it */
} coproto_type_rules;

typedef struct {
    coproto_ruling ruling;
    const char *member, *message; /* if the ruling is reported; `member` is NULL for the packet as a whole */
} coproto_appraisal;

/* Judges what no check can say of a packet, and enters its declared members in `packet->members`. */
typedef coproto_appraisal coproto_appraiser(coproto_packet *packet, bool by_relay_rules);

typedef struct coproto_descriptor {
    const char *name;
    bool client_sends, relay_sends; /* these follow from `sender` and `audience` */
    const coproto_field *fields;    /* in the order that the encoder writes them */
    size_t field_count;
    const struct coproto_descriptor *entries; /* describes the entries of its list; NULL if it has none */
    coproto_sender sender;
    coproto_audience audience;
    coproto_delivery delivery;
    bool sets_scope;     /* an accepted one becomes its sender's scope */
    bool is_replaceable; /* a relay may leave it out in favour of a later one of the same sender */
    coproto_caching caching;
    coproto_catch_up catch_up;
    coproto_type_rules rules;
    coproto_appraiser *appraise; /* may be NULL */
    bool is_entry;               /* it describes the entries of a list, which have no `type` */
    bool is_of_extension;
    bool may_skip_unscoped; /* a client with no scope is not owed its entries */
    /* Packets that differ in one of these members are cached apart. */
    coproto_member cache_keys[COPROTO_MAX_CACHE_KEYS];
    size_t cache_key_count;
} coproto_descriptor;

extern const char *const coproto_member_names[COPROTO_MEMBER_COUNT];
extern const coproto_descriptor coproto_descriptors[COPROTO_KNOWN_TYPES];
/* The same, as the extensions in use have amended them. Read it through coproto_describe. */
extern const coproto_descriptor *coproto_descriptors_in_use[COPROTO_KNOWN_TYPES];
/* An entry of a snapshot. Only its fields and its content rule mean anything. */
extern const coproto_descriptor coproto_entry_descriptor;
/* Any other line: it has the members that every packet may carry, and goes to nobody. */
extern const coproto_descriptor coproto_unknown_descriptor;

/* One past the last declared type. */
coproto_type coproto_type_end(void);
/* The part of coproto_describe for the types that are not built in. */
const coproto_descriptor *coproto_describe_declared(coproto_type type);

/* Never NULL, even for COPROTO_UNKNOWN_TYPE and COPROTO_NO_PACKET. */
static inline const coproto_descriptor *coproto_describe(coproto_type type) {
    return (unsigned)type < COPROTO_KNOWN_TYPES ? coproto_descriptors_in_use[type]
                                                : coproto_describe_declared(type);
}

/* Whether it is a relay's own type, and neither the protocol's nor an extension's. */
static inline bool coproto_is_declared(coproto_type type) {
    return (unsigned)type >= COPROTO_FIRST_DECLARED_TYPE && !coproto_describe(type)->is_of_extension;
}

/* The first `built_in` types, and then the extensions' and the declared ones. */
#define COPROTO_FOR_TYPES(type, built_in)                                                                    \
    for (coproto_type type = (coproto_type)0; (type) < coproto_type_end();                                   \
         (type) = (coproto_type)((unsigned)(type) + 1 == (built_in) ? COPROTO_FIRST_DECLARED_TYPE            \
                                                                    : (unsigned)(type) + 1))
#define COPROTO_FOR_EACH_TYPE(type) COPROTO_FOR_TYPES(type, COPROTO_KNOWN_TYPES)
#define COPROTO_FOR_EACH_GAMEPLAY_TYPE(type) COPROTO_FOR_TYPES(type, COPROTO_GAMEPLAY_TYPES)

typedef const coproto_field *coproto_field_cursor;
#define COPROTO_FOR_EACH_FIELD(field, descriptor)                                                            \
    for (coproto_field_cursor field = (descriptor)->fields;                                                  \
         (field) != (descriptor)->fields + (descriptor)->field_count; (field)++)

static inline bool coproto_is_forwarded(coproto_type type) {
    return coproto_describe(type)->audience != COPROTO_TO_NOBODY;
}

/* COPROTO_UNKNOWN_TYPE if no type has the name. */
coproto_type coproto_type_find(const char *name);
/* NULL if the type has no member of that name. */
const coproto_field *coproto_field_find(const coproto_descriptor *descriptor, const char *name);

/* The number of a member that the type has. */
static inline coproto_member coproto_member_of(coproto_type type, const char *name) {
    return coproto_field_find(coproto_describe(type), name)->member;
}

/* The value of a member that the packet's type has. */
static inline double coproto_value_of(const coproto_packet *packet, const char *name) {
    return packet->members.value[coproto_member_of(packet->type, name)];
}

static inline const char *coproto_field_name(const coproto_field *field) {
    return field->name != NULL ? field->name : coproto_member_names[field->member];
}

static inline coproto_kind coproto_field_kind(const coproto_field *field) {
    return (field->from_relay != NULL ? field->from_relay : field->from_client)->kind;
}

static inline bool coproto_check_is_required(const coproto_check *check) {
    return (check->forms[COPROTO_FORM_MISSING].effects & COPROTO_FLAWED) != 0;
}

/* Whether a member that comes in this form is flawed for being no value of its kind. */
static inline bool coproto_check_is_mistyped(const coproto_check *check, coproto_form form) {
    bool is_of_kind = form != COPROTO_FORM_WRONG_KIND && form != COPROTO_FORM_NOT_FINITE &&
                      form != COPROTO_FORM_LOOSE && form != COPROTO_FORM_NOT_HEX &&
                      form != COPROTO_FORM_WIDE_STRING && form != COPROTO_FORM_WIDE_NUMBER;
    return !is_of_kind && (check->forms[form].effects & COPROTO_FLAWED) != 0;
}

/* The zone that decides on a finite value. The check must have zones. */
static inline const coproto_zone *coproto_check_zone(const coproto_check *check, double value) {
    const coproto_zone *zone = check->zones;
    while (value < zone->least || value > zone->most) {
        zone++;
    }
    return zone;
}

/* Whether two values of the member are equal, at its precision. */
bool coproto_same_value(const coproto_field *field, double sent, double received);

/* The first field after `previous`, or the first of all for NULL, that had to arrive unchanged and did not.
 * NULL if there is none. Mind the level of its rule: a change may break only a SHOULD. */
const coproto_field *coproto_next_change(const coproto_descriptor *descriptor, const coproto_field *previous,
                                         const coproto_record *sent, const coproto_record *received);

static inline coproto_rule coproto_change_rule(const coproto_descriptor *descriptor,
                                               const coproto_field *field) {
    return field->change_rule != COPROTO_RULE_NONE ? field->change_rule : descriptor->rules.content;
}

#ifdef __cplusplus
}
#endif
#endif
