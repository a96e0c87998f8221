/* Packets: their types and members, the validator that decodes them, and the encoder. */
#ifndef COPROTO_PACKET_H
#define COPROTO_PACKET_H

#include "coproto/limits.h"
#include "coproto/rules.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The gameplay types, which are those that a relay forwards, come first. */
typedef enum {
    COPROTO_TRANSFORM,
    COPROTO_NPC_STATE,
    COPROTO_WORLD_STATE,
    COPROTO_COMBAT_HIT,
    COPROTO_HELLO,
    COPROTO_KEEP_ALIVE,
    COPROTO_WELCOME,
    COPROTO_SESSION_READY,
    COPROTO_WORLD_STATE_HOST,
    COPROTO_DISCONNECT,
    COPROTO_SESSION_ENDED,
    COPROTO_UNKNOWN_TYPE, /* an object whose string `type` is none of the above */
    COPROTO_NO_PACKET     /* a blank line, or no object with a string `type` */
} coproto_type;

enum { COPROTO_GAMEPLAY_TYPES = COPROTO_HELLO, COPROTO_KNOWN_TYPES = COPROTO_UNKNOWN_TYPE };

/* Types that are added while the program runs are numbered after those; see declarations.h and extensions.h.
 */
enum {
    COPROTO_FIRST_DECLARED_TYPE = COPROTO_NO_PACKET + 1,
    COPROTO_MAX_DECLARED_TYPES = 32,
    COPROTO_MAX_EXTENSION_TYPES = 3,
    COPROTO_TYPE_LIMIT =
        COPROTO_FIRST_DECLARED_TYPE + COPROTO_MAX_DECLARED_TYPES + COPROTO_MAX_EXTENSION_TYPES
};

/* Every member, with its name on the wire. New ones go last, so that the others keep their COPROTO_BIT. */
/* clang-format off */
#define COPROTO_MEMBERS(MEMBER, STRING)                             \
    MEMBER(COPROTO_PLAYER_ID,           "playerId")                 \
    MEMBER(COPROTO_SERVER_TIME,         "serverTime")               \
    MEMBER(COPROTO_CLIENT_TIME,         "clientTime")               \
    MEMBER(COPROTO_X,                   "x")                        \
    MEMBER(COPROTO_Y,                   "y")                        \
    MEMBER(COPROTO_Z,                   "z")                        \
    MEMBER(COPROTO_ANGLE_Z,             "angleZ")                   \
    MEMBER(COPROTO_CELL_ID,             "cellId")                   \
    MEMBER(COPROTO_WORLDSPACE_ID,       "worldspaceId")             \
    MEMBER(COPROTO_ANIMATION_DIRECTION, "animationDirection")       \
    MEMBER(COPROTO_AIM_PITCH,           "aimPitch")                 \
    MEMBER(COPROTO_TURN_DELTA,          "turnDelta")                \
    MEMBER(COPROTO_NPCS,                "npcs")                     \
    MEMBER(COPROTO_SOURCE_FORM_ID,      "sourceFormId")             \
    MEMBER(COPROTO_NPC_ID,              "npcId")                    \
    MEMBER(COPROTO_BASE_FORM_ID,        "baseFormId")               \
    MEMBER(COPROTO_IS_DEAD,             "isDead")                   \
    MEMBER(COPROTO_GAME_HOUR,           "gameHour")                 \
    MEMBER(COPROTO_GAME_DAYS_PASSED,    "gameDaysPassed")           \
    MEMBER(COPROTO_WEATHER_FORM_ID,     "weatherFormId")            \
    MEMBER(COPROTO_TIME_SYNC,           "timeSync")                 \
    MEMBER(COPROTO_TARGET_PLAYER_ID,    "targetPlayerId")           \
    MEMBER(COPROTO_SEQUENCE,            "sequence")                 \
    MEMBER(COPROTO_DAMAGE,              "damage")                   \
    MEMBER(COPROTO_WEAPON_FORM_ID,      "weaponFormId")             \
    MEMBER(COPROTO_PROTOCOL_VERSION,    "protocolVersion")          \
    MEMBER(COPROTO_HOST_PLAYER_ID,      "worldStateHostPlayerId")   \
    STRING(COPROTO_SERVER_NAME,         "serverName")               \
    STRING(COPROTO_CODE,                "code")                     \
    STRING(COPROTO_REASON,              "reason")                   \
    /* end of the list */

#define COPROTO_AS_MEMBER(member, name) member,
#define COPROTO_AS_TEXT_SLOT(member, name) member##_TEXT_SLOT,
#define COPROTO_AS_NOTHING(member, name)
typedef enum { COPROTO_MEMBERS(COPROTO_AS_MEMBER, COPROTO_AS_MEMBER) COPROTO_MEMBER_COUNT } coproto_member;
enum { COPROTO_MEMBERS(COPROTO_AS_NOTHING, COPROTO_AS_TEXT_SLOT) COPROTO_TEXT_SLOTS };
/* clang-format on */

/* Each type numbers its declared members, or those from extensions, from COPROTO_MEMBER_COUNT on. */
enum {
    COPROTO_MAX_DECLARED_MEMBERS = 32,
    COPROTO_MEMBER_LIMIT = COPROTO_MEMBER_COUNT + COPROTO_MAX_DECLARED_MEMBERS
};

/* A member's bit in a record's masks. It is 0 for all but the first 32; coproto_record_is serves for all. */
#define COPROTO_BIT(member)                                                                                  \
    ((uint32_t)(COPROTO_MEMBER_COUNT > 64 && (member) >= 64 ? 0 : UINT64_C(1) << (member)))

typedef enum { COPROTO_FROM_EITHER, COPROTO_FROM_CLIENT, COPROTO_FROM_RELAY } coproto_direction;

/* How a message transport is to carry a packet. On TCP everything is reliable. */
typedef enum {
    COPROTO_RELIABLE,            /* once, and in order */
    COPROTO_UNRELIABLE_SEQUENCED /* may be lost, and never follows a later one of its sender and type */
} coproto_delivery;

/* What the rules ask a relay to do with a client's packet, whatever the session's state. */
typedef enum {
    COPROTO_MUST_ACCEPT,
    COPROTO_SHOULD_ACCEPT,
    COPROTO_MAY_ACCEPT, /* an OPEN row covers it, or no row does */
    COPROTO_SHOULD_REJECT,
    COPROTO_MUST_REJECT
} coproto_fate;

/* What may hold of a member in a record. */
typedef enum {
    COPROTO_IS_GIVEN,    /* present and not null */
    COPROTO_IS_READABLE, /* finite and of the right kind, so `value` holds it, in range or not. For a
                            FormID, any spelling with a 32-bit value counts; never "" */
    COPROTO_IS_FLAWED,   /* missing though required, of the wrong kind, or out of range */
    COPROTO_STATE_COUNT
} coproto_state;

/* The known members of a packet or of an NPC entry. A copy is good for everything but its texts, which last
 * only as long as the packet. */
typedef struct {
    uint32_t given, readable, flawed; /* the states of the first 32 members, as COPROTO_BITs */
    /* 0 unless readable. A string's is a 53-bit hash of it, and 0 for "": equal strings have equal values. */
    double value[COPROTO_MEMBER_LIMIT];
    coproto_fate fate;      /* the worst that any part of it earns */
    coproto_rule fate_rule; /* NONE for MUST_ACCEPT, and where no row decides */
    /* Reach these two through the functions below. */
    uint32_t later_states[COPROTO_MEMBER_LIMIT / 32][COPROTO_STATE_COUNT];
    const char *texts[COPROTO_TEXT_SLOTS];
} coproto_record;

typedef struct {
    coproto_rule rule;   /* its level is coproto_rule_level(rule) */
    const char *message; /* constant text */
    char path[40];       /* "x", "npcs[3].cellId", or "" for the line as a whole */
    size_t position;     /* for syntax, the byte where it goes wrong, from 1; else 0 */
} coproto_issue;

enum {
    COPROTO_TRAIT_BLANK = 1,          /* nothing but white space */
    COPROTO_TRAIT_REPEATED_NAME = 2,  /* at any depth; parsers differ on what the packet says */
    COPROTO_TRAIT_UNKNOWN_MEMBER = 4, /* in the packet or in an NPC entry */
    COPROTO_MAX_ISSUES = 8,
    COPROTO_MAX_DECODED_NPCS = 1024 /* the value of COPROTO_NPCS is the full count */
};

typedef struct {
    coproto_type type;
    /* For a snapshot, the fate is at least MAY_ACCEPT if any entry may be refused (O-13). */
    coproto_record members;
    coproto_record *npcs;
    size_t npc_count;
    const char *server_name, *code, *reason; /* NULL unless readable; coproto_text gives any string */
    unsigned traits;
    /* Whether the reference relay takes it: the fate, with each OPEN row's first alternative. */
    bool usable;
    coproto_issue issues[COPROTO_MAX_ISSUES]; /* the weightiest first */
    size_t issue_count;
    struct cJSON *json; /* the parsed tree, or NULL; json.h says what it holds */
    /* The first member of a client's that is of the wrong kind. The client breaks CLN-1 with it, even where a
     * relay may mend it. The rule is NONE if there is none. */
    coproto_issue mistyped;
} coproto_packet;

/* Validates one line, without its LF, and decodes all of it that can be read, near-JSON
 * included. Returns false only when memory runs out. Either way, free the packet afterwards.
 * Of a repeated name, the last copy is decoded. */
bool coproto_validate(const char *text, size_t length, coproto_direction from, coproto_packet *packet);
/* The same for a message that a transport delivers whole, with no line framing. LF and CR are white space
 * like any other, at the end too, and a blank message is a fault (FRM-5), not a line to skip. The size
 * limit is a line's, and every byte counts. To pass the packet on as a line, encode it anew. */
bool coproto_validate_message(const char *text, size_t length, coproto_direction from,
                              coproto_packet *packet);
void coproto_packet_free(coproto_packet *packet);

/* Memory for validating many lines, one at a time: about 200 KB. */
typedef struct coproto_workspace coproto_workspace;

/* NULL when memory runs out. */
coproto_workspace *coproto_workspace_new(void);
/* One with about that much memory. A line whose tree needs more is validated all the same, but more slowly.
 */
coproto_workspace *coproto_workspace_of_size(size_t bytes);
/* Gives the same packet as coproto_validate, faster, or NULL when memory runs out. The packet and its tree
 * belong to the workspace, and last until its next use: do not change or free them. */
const coproto_packet *coproto_validate_in(coproto_workspace *workspace, const char *text, size_t length,
                                          coproto_direction from);
void coproto_workspace_free(coproto_workspace *workspace);

/* Writes the type and the readable members as strict JSON, with no LF. Returns the length, or 0 if
 * a number is not finite or `capacity` is too small. Numbers read back exactly. A string member
 * is written if coproto_text gives it. A NUL follows the text if there is room for it. A declared type's own
 * members, and those of COPROTO_KIND_TREE, are written from the packet's tree. */
size_t coproto_encode(const coproto_packet *packet, char *out, size_t capacity);

static inline bool coproto_record_is(const coproto_record *record, coproto_member member,
                                     coproto_state state) {
    unsigned word = (unsigned)member / 32;
    uint32_t mask = word > 0                       ? record->later_states[word - 1][state]
                    : state == COPROTO_IS_GIVEN    ? record->given
                    : state == COPROTO_IS_READABLE ? record->readable
                                                   : record->flawed;
    return (mask >> (unsigned)member % 32 & 1) != 0;
}

static inline void coproto_record_mark(coproto_record *record, coproto_member member, coproto_state state,
                                       bool holds) {
    unsigned word = (unsigned)member / 32;
    uint32_t bit = UINT32_C(1) << (unsigned)member % 32;
    uint32_t *mask = word > 0                       ? &record->later_states[word - 1][state]
                     : state == COPROTO_IS_GIVEN    ? &record->given
                     : state == COPROTO_IS_READABLE ? &record->readable
                                                    : &record->flawed;
    *mask = holds ? *mask | bit : *mask & ~bit;
}

static inline bool coproto_record_has(const coproto_record *record, coproto_member member) {
    return coproto_record_is(record, member, COPROTO_IS_READABLE);
}

/* Whether any member is flawed. */
bool coproto_record_has_flaw(const coproto_record *record);

/* Gives a member a value, for encoding. */
static inline void coproto_record_set(coproto_record *record, coproto_member member, double value) {
    coproto_record_mark(record, member, COPROTO_IS_GIVEN, true);
    coproto_record_mark(record, member, COPROTO_IS_READABLE, true);
    record->value[member] = value;
}

/* The same for a member that COPROTO_MEMBERS lists as a STRING. The text is not copied. */
void coproto_record_set_text(coproto_record *record, coproto_member member, const char *text);
/* A string member of `record`, which is the packet's `members` or one of its entries. NULL unless readable.
 */
const char *coproto_text(const coproto_packet *packet, const coproto_record *record, coproto_member member);

/* Reliable for whatever is not a known type. */
coproto_delivery coproto_type_delivery(coproto_type type);

/* The names on the wire. `type` must be a known one. */
const char *coproto_type_name(coproto_type type);
const char *coproto_member_name(coproto_member member);

#ifdef __cplusplus
}
#endif
#endif
