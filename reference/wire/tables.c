/* The descriptor of every packet type: its members, their bounds, the rule behind each way of being wrong,
 * and where it goes. */
#include "coproto/tables.h"

#include "notation.h"

/* clang-format off */

/* Bounds */

#define POSITION_ZONES(least, most, rule) {                                      \
    {least,     most,     MUST_ACCEPT,          NULL},                           \
    {-1e7,      1e7,      SHOULD_ACCEPT(TRN_7), NULL},                           \
    {1e30,      INFINITY, MUST_REJECT(rule),    "a magnitude of 1e30 or more"},  \
    {-INFINITY, -1e30,    MUST_REJECT(rule),    "a magnitude of 1e30 or more"},  \
    {ELSE,                SHOULD_REJECT(TRN_7), "outside -10,000,000 to 10,000,000"}}

/* The transform is forwarded all the same. */
#define BAD_ANIMATION {COPROTO_SHOULD_ACCEPT, COPROTO_TRN_9, COPROTO_REPORTED | COPROTO_FLAWED}

#define ANIMATION_ZONES(bound, ...) {                \
    {0,        1,     MUST_ACCEPT,          NULL},   \
    {-(bound), bound, SHOULD_ACCEPT(TRN_9), NULL},   \
    {ELSE,            __VA_ARGS__,          "outside -" #bound " to " #bound}}

#define ZERO_ZONES(...) {{0, 0, __VA_ARGS__, "zero"}, {ELSE, MUST_ACCEPT, NULL}}

static const coproto_zone COORDINATES[]       = POSITION_ZONES(-250000, 250000, TRN_3);
static const coproto_zone ANGLES[]            = POSITION_ZONES(0, 6.28, TRN_3);
static const coproto_zone ENTRY_COORDINATES[] = POSITION_ZONES(-250000, 250000, NPC_3);
static const coproto_zone ENTRY_ANGLES[]      = POSITION_ZONES(0, 6.28, NPC_3);

static const coproto_zone DIRECTIONS[]         = ANIMATION_ZONES(360, BAD_ANIMATION);
static const coproto_zone PITCHES[]            = ANIMATION_ZONES(180, BAD_ANIMATION);
static const coproto_zone TURNS[]              = ANIMATION_ZONES(10000, BAD_ANIMATION);
static const coproto_zone RELAYED_DIRECTIONS[] = ANIMATION_ZONES(360, SHOULD_REJECT(TRN_9));
static const coproto_zone RELAYED_PITCHES[]    = ANIMATION_ZONES(180, SHOULD_REJECT(TRN_9));
static const coproto_zone RELAYED_TURNS[]      = ANIMATION_ZONES(10000, SHOULD_REJECT(TRN_9));

static const coproto_zone CELLS[]       = ZERO_ZONES(MUST_REJECT(TRN_4));
static const coproto_zone ENTRY_CELLS[] = ZERO_ZONES(MUST_REJECT(NPC_3));
static const coproto_zone SOURCES[]     = ZERO_ZONES(SHOULD_REJECT(NPC_4));
static const coproto_zone WORLDSPACES[] = ZERO_ZONES(NOTE(O_17));

static const coproto_zone REQUIRED_IDS[] = ID_ZONES(MUST_REJECT(FRM_7));
static const coproto_zone SENDER_IDS[]   = ID_ZONES(MUST_REJECT(TRN_2));
static const coproto_zone READY_IDS[]    = ID_ZONES(MUST_REJECT(SES_2));
static const coproto_zone HOST_IDS[]     = ID_ZONES(MUST_REJECT(HST_3));
static const coproto_zone NPC_IDS[]      = ID_ZONES(OPEN_FLAW(O_13));

static const coproto_zone WELCOME_HOST_IDS[] = {
    {1, UINT32_MAX, MUST_ACCEPT, NULL},
    {0, 0, {COPROTO_MUST_ACCEPT, COPROTO_O_5, COPROTO_REPORTED | COPROTO_VOID}, "zero, for no host"},
    {ELSE, MUST_REJECT(HST_3), NO_ID}};

static const coproto_zone ENTRY_COUNTS[] = {
    {0, 8,  MUST_ACCEPT,          NULL},
    {9, 64, SHOULD_ACCEPT(NPC_4), NULL},
    {ELSE,  OPEN_FLAW(NPC_4),     "more than 64 entries"}};

static const coproto_zone HOURS[] = {
    {0, 24, MUST_ACCEPT,        NULL},
    {ELSE,  MUST_REJECT(WLD_3), "outside 0 to 24"}};

static const coproto_zone DAYS[] = {
    {0, 1e5, MUST_ACCEPT,          NULL},
    {0, 1e7, UNDECIDED,            NULL},
    {ELSE,   SHOULD_REJECT(WLD_9), "outside 0 to 10,000,000"}};

static const coproto_zone CLIENT_TIMES[] = {
    {0, INFINITY, MUST_ACCEPT, NULL},
    {ELSE,        UNDECIDED,   NULL}};

static const coproto_zone TARGETS[] = {
    {1, UINT32_MAX, MUST_ACCEPT,        NULL},
    {0, INFINITY,   MUST_REJECT(CMB_6), NO_ID},
    {ELSE,          MUST_REJECT(CMB_2), "negative"}};

static const coproto_zone SEQUENCES[] = {
    {1, UINT32_MAX, MUST_ACCEPT,          NULL},
    {0, INFINITY,   SHOULD_REJECT(CMB_8), NO_ID},
    {ELSE,          MUST_REJECT(CMB_2),   "negative"}};

static const coproto_zone DAMAGES[] = {
    {1, 100,      MUST_ACCEPT,          NULL},
    {0, 0,        SHOULD_REJECT(CMB_8), "zero"},
    {0, 10000,    UNDECIDED,            NULL},
    {0, INFINITY, SHOULD_REJECT(CMB_8), "over 10,000"},
    {ELSE,        MUST_REJECT(CMB_2),   "negative"}};

static const coproto_zone VERSIONS[] = {
    {2, 2, MUST_ACCEPT,          NULL},
    {ELSE, SHOULD_REJECT(SES_8), "not 2"}};

/* Members of several types. A relay overwrites a client's playerId and serverTime. */
CHECK(OVERWRITTEN,  NUMBER,  NULL,         ON(NULL, REFUSABLE(O_16)), ON(NOT_FINITE, REFUSABLE(O_16)));
CHECK(SENDER,       INTEGER, SENDER_IDS,   REQUIRED(MUST_REJECT(TRN_2)));
CHECK(SERVER_TIME,  NUMBER,  NULL,         OPTIONAL(MUST_REJECT(WLD_6)));
CHECK(CLIENT_TIME,  NUMBER,  CLIENT_TIMES, OPTIONAL(OPEN_FLAW(O_14)));

/* transform */
CHECK(COORDINATE,         NUMBER, COORDINATES,        REQUIRED(MUST_REJECT(TRN_3)));
CHECK(ANGLE,              NUMBER, ANGLES,             REQUIRED(MUST_REJECT(TRN_3)));
CHECK(DIRECTION,          NUMBER, DIRECTIONS,         OPTIONAL(BAD_ANIMATION));
CHECK(PITCH,              NUMBER, PITCHES,            OPTIONAL(BAD_ANIMATION));
CHECK(TURN,               NUMBER, TURNS,              OPTIONAL(BAD_ANIMATION));
CHECK(RELAYED_COORDINATE, NUMBER, COORDINATES,        RELAY_MUST);
CHECK(RELAYED_ANGLE,      NUMBER, ANGLES,             RELAY_MUST);
CHECK(RELAYED_DIRECTION,  NUMBER, RELAYED_DIRECTIONS, OPTIONAL(MUST_REJECT(TRN_6)));
CHECK(RELAYED_PITCH,      NUMBER, RELAYED_PITCHES,    OPTIONAL(MUST_REJECT(TRN_6)));
CHECK(RELAYED_TURN,       NUMBER, RELAYED_TURNS,      OPTIONAL(MUST_REJECT(TRN_6)));
CHECK(CELL, FORM_ID, CELLS,
      REQUIRED(MUST_REJECT(TRN_4)), ON(EMPTY, MUST_REJECT(TRN_4)), NO_VALUE(MUST_REJECT(TRN_4)),
      ON(SHORT, SHOULD_ACCEPT(TRN_8)), ON(LOOSE, SHOULD_REJECT(TRN_8)));
CHECK(RELAYED_CELL, FORM_ID, CELLS,
      RELAY_MUST, ON(EMPTY, MUST_REJECT(FRM_7)), ON(NOT_HEX, MUST_REJECT(FRM_7)), WIDE(MUST_REJECT(TRN_4)),
      NOT_CANONICAL(SHOULD_REJECT(TRN_8)));
/* TRN-5 speaks only of strings. */
CHECK(WORLDSPACE, FORM_ID, WORLDSPACES,
      OPTIONAL(UNDECIDED_FLAW), ON(NOT_HEX, MUST_REJECT(TRN_5)), ON(WIDE_STRING, MUST_REJECT(TRN_5)),
      ON(WIDE_NUMBER, SHOULD_REJECT(TRN_8)), ON(SHORT, SHOULD_ACCEPT(TRN_8)), ON(LOOSE, SHOULD_REJECT(TRN_8)));
CHECK(RELAYED_WORLDSPACE, FORM_ID, WORLDSPACES,
      OPTIONAL(SHOULD_REJECT(TRN_8)), ON(NOT_HEX, MUST_REJECT(TRN_5)), ON(WIDE_STRING, MUST_REJECT(TRN_5)),
      ON(WIDE_NUMBER, SHOULD_REJECT(TRN_8)), NOT_CANONICAL(SHOULD_REJECT(TRN_8)));

/* npcState. An entry is held to the same rules in both directions. */
CHECK(NPCS, ENTRIES, ENTRY_COUNTS, REQUIRED(MUST_REJECT(NPC_3)));
CHECK(RELAYED_NPCS, ENTRIES, ENTRY_COUNTS,
      ON(MISSING, MUST_REJECT(FRM_7)), ON(NULL, MUST_REJECT(FRM_7)), MISTYPED(MUST_REJECT(NPC_3)));
CHECK(ENTRY_COORDINATE, NUMBER,  ENTRY_COORDINATES, REQUIRED(MUST_REJECT(NPC_3)));
CHECK(ENTRY_ANGLE,      NUMBER,  ENTRY_ANGLES,      REQUIRED(MUST_REJECT(NPC_3)));
CHECK(NPC_ID,           INTEGER, NPC_IDS,           OPTIONAL(OPEN_FLAW(O_13)), FLOAT_COUNTS);
CHECK(IS_DEAD,          BOOLEAN, NULL,              OPTIONAL(OPEN_FLAW(O_13)));
CHECK(SOURCE, FORM_ID, SOURCES,
      REQUIRED(SHOULD_REJECT(NPC_4)), ON(EMPTY, SHOULD_REJECT(NPC_4)), NO_VALUE(SHOULD_REJECT(NPC_4)),
      ON(SHORT, UNDECIDED), ON(LOOSE, SHOULD_REJECT(TRN_8)));
CHECK(ENTRY_CELL, FORM_ID, ENTRY_CELLS,
      REQUIRED(MUST_REJECT(NPC_3)), ON(EMPTY, MUST_REJECT(NPC_3)), NO_VALUE(MUST_REJECT(NPC_3)),
      ON(SHORT, UNDECIDED), ON(LOOSE, SHOULD_REJECT(TRN_8)));
CHECK(ENTRY_WORLDSPACE, FORM_ID, WORLDSPACES,
      OPTIONAL(OPEN_FLAW(O_13)), NO_FORM_ID(OPEN_FLAW(O_13)), ON(SHORT, UNDECIDED));
CHECK(BASE, FORM_ID, NULL,
      OPTIONAL(OPEN_FLAW(O_13)), NO_FORM_ID(OPEN_FLAW(O_13)), ON(SHORT, UNDECIDED), ON(EMPTY, UNDECIDED));

/* worldState */
CHECK(HOUR,              NUMBER,  HOURS, REQUIRED(MUST_REJECT(WLD_3)));
CHECK(DAY,               NUMBER,  DAYS,  REQUIRED(MUST_REJECT(WLD_3)));
CHECK(TIME_SYNC,         BOOLEAN, NULL,  OPTIONAL(OPEN_FLAW(O_14)));
CHECK(RELAYED_HOUR,      NUMBER,  HOURS, RELAY_MUST);
CHECK(RELAYED_DAY,       NUMBER,  DAYS,  RELAY_MUST);
CHECK(RELAYED_TIME_SYNC, BOOLEAN, NULL,  OPTIONAL(MUST_REJECT(WLD_5)));
CHECK(WEATHER, FORM_ID, NULL,
      OPTIONAL(OPEN_FLAW(O_14)), NO_FORM_ID(OPEN_FLAW(O_14)), ON(SHORT, OPEN_FLAW(O_14)));
CHECK(RELAYED_WEATHER, FORM_ID, NULL,
      OPTIONAL(MUST_REJECT(WLD_5)), NO_FORM_ID(MUST_REJECT(WLD_5)), ON(SHORT, MUST_REJECT(WLD_5)));

/* combatHit */
CHECK(TARGET,           INTEGER, TARGETS,   REQUIRED(MUST_REJECT(CMB_2)), FLOAT_COUNTS);
CHECK(SEQUENCE,         INTEGER, SEQUENCES, REQUIRED(MUST_REJECT(CMB_2)), FLOAT_COUNTS);
CHECK(DAMAGE,           NUMBER,  DAMAGES,   REQUIRED(MUST_REJECT(CMB_2)));
CHECK(RELAYED_TARGET,   INTEGER, TARGETS,   RELAY_MUST);
CHECK(RELAYED_SEQUENCE, INTEGER, SEQUENCES, RELAY_MUST);
CHECK(RELAYED_DAMAGE,   NUMBER,  DAMAGES,   RELAY_MUST);
CHECK(WEAPON, FORM_ID, NULL,
      OPTIONAL(SHOULD_REJECT(CMB_8)), NO_FORM_ID(SHOULD_REJECT(CMB_8)), ON(SHORT, UNDECIDED),
      ON(EMPTY, {COPROTO_MAY_ACCEPT, COPROTO_O_14, COPROTO_REPORTED}));
CHECK(RELAYED_WEAPON, FORM_ID, NULL, OPTIONAL(UNDECIDED_FLAW), NO_FORM_ID(SHOULD_REJECT(CMB_8)));

/* Session packets */
CHECK(VERSION,       INTEGER, VERSIONS,         REQUIRED(SHOULD_REJECT(SES_8)), FLOAT_COUNTS);
CHECK(RELAY_VERSION, INTEGER, NULL,             OPTIONAL(UNDECIDED_FLAW));
CHECK(REQUIRED_ID,   INTEGER, REQUIRED_IDS,     RELAY_MUST);
CHECK(READY_ID,      INTEGER, READY_IDS,        OPTIONAL(MUST_REJECT(SES_2)));
CHECK(READY_HOST,    INTEGER, HOST_IDS,         OPTIONAL(MUST_REJECT(HST_3)));
CHECK(WELCOME_HOST,  INTEGER, WELCOME_HOST_IDS, ON(NULL, NOTE(O_5)), MISTYPED(MUST_REJECT(HST_3)));
CHECK(REQUIRED_TEXT, STRING,  NULL,             RELAY_MUST);
CHECK(OPTIONAL_TEXT, STRING,  NULL,             OPTIONAL(UNDECIDED_FLAW));

/* Members of each type */

static const coproto_field TRANSFORM_FIELDS[] = {
    FIELD(PLAYER_ID,           &OVERWRITTEN, &SENDER, SET_BY_RELAY),
    FIELD(X,                   &COORDINATE,  &RELAYED_COORDINATE),
    FIELD(Y,                   &COORDINATE,  &RELAYED_COORDINATE),
    FIELD(Z,                   &COORDINATE,  &RELAYED_COORDINATE),
    FIELD(ANGLE_Z,             &ANGLE,       &RELAYED_ANGLE),
    FIELD(CELL_ID,             &CELL,        &RELAYED_CELL, SEE(TRN_4)),
    FIELD(WORLDSPACE_ID,       &WORLDSPACE,  &RELAYED_WORLDSPACE, SEE(TRN_5)),
    FIELD(ANIMATION_DIRECTION, &DIRECTION,   &RELAYED_DIRECTION, KEPT(IF_MUST_ACCEPT), BY(TRN_6)),
    FIELD(AIM_PITCH,           &PITCH,       &RELAYED_PITCH, KEPT(IF_MUST_ACCEPT), BY(TRN_6)),
    FIELD(TURN_DELTA,          &TURN,        &RELAYED_TURN, KEPT(IF_MUST_ACCEPT), BY(TRN_6)),
    FIELD(CLIENT_TIME,         &CLIENT_TIME, &CLIENT_TIME, NOT_KEPT, IS_TIME),
    FIELD(SERVER_TIME,         &OVERWRITTEN, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field NPC_STATE_FIELDS[] = {
    FIELD(PLAYER_ID,   &OVERWRITTEN, &SENDER, SET_BY_RELAY),
    FIELD(NPCS,        &NPCS,        &RELAYED_NPCS, NOT_KEPT),
    FIELD(CLIENT_TIME, &CLIENT_TIME, &CLIENT_TIME, NOT_KEPT, IS_TIME),
    FIELD(SERVER_TIME, &OVERWRITTEN, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field ENTRY_FIELDS[] = {
    FIELD(SOURCE_FORM_ID, &SOURCE,           &SOURCE),
    FIELD(CELL_ID,        &ENTRY_CELL,       &ENTRY_CELL, SEE(TRN_4)),
    FIELD(WORLDSPACE_ID,  &ENTRY_WORLDSPACE, &ENTRY_WORLDSPACE, SEE(TRN_5)),
    FIELD(X,              &ENTRY_COORDINATE, &ENTRY_COORDINATE),
    FIELD(Y,              &ENTRY_COORDINATE, &ENTRY_COORDINATE),
    FIELD(Z,              &ENTRY_COORDINATE, &ENTRY_COORDINATE),
    FIELD(ANGLE_Z,        &ENTRY_ANGLE,      &ENTRY_ANGLE),
    FIELD(NPC_ID,         &NPC_ID,           &NPC_ID, KEPT(IF_SENT)),
    FIELD(BASE_FORM_ID,   &BASE,             &BASE, KEPT(IF_SENT)),
    FIELD(IS_DEAD,        &IS_DEAD,          &IS_DEAD)};

static const coproto_field WORLD_STATE_FIELDS[] = {
    FIELD(PLAYER_ID,        &OVERWRITTEN, &SENDER, SET_BY_RELAY),
    FIELD(GAME_HOUR,        &HOUR,        &RELAYED_HOUR),
    FIELD(GAME_DAYS_PASSED, &DAY,         &RELAYED_DAY),
    FIELD(WEATHER_FORM_ID,  &WEATHER,     &RELAYED_WEATHER, KEPT(AND_NOT_ADDED)),
    FIELD(TIME_SYNC,        &TIME_SYNC,   &RELAYED_TIME_SYNC),
    FIELD(CLIENT_TIME,      &CLIENT_TIME, &CLIENT_TIME, KEPT(IF_MUST_ACCEPT), IS_TIME, BY(WLD_8)),
    FIELD(SERVER_TIME,      &OVERWRITTEN, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field COMBAT_HIT_FIELDS[] = {
    FIELD(PLAYER_ID,        &OVERWRITTEN, &SENDER, SET_BY_RELAY),
    FIELD(TARGET_PLAYER_ID, &TARGET,      &RELAYED_TARGET),
    FIELD(SEQUENCE,         &SEQUENCE,    &RELAYED_SEQUENCE),
    FIELD(DAMAGE,           &DAMAGE,      &RELAYED_DAMAGE),
    FIELD(WEAPON_FORM_ID,   &WEAPON,      &RELAYED_WEAPON),
    FIELD(SERVER_TIME,      &OVERWRITTEN, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field HELLO_FIELDS[] = {
    FIELD(PLAYER_ID,        &OVERWRITTEN, NULL, SET_BY_RELAY),
    FIELD(PROTOCOL_VERSION, &VERSION,     NULL),
    FIELD(SERVER_TIME,      &OVERWRITTEN, NULL, SET_BY_RELAY, IS_TIME)};

static const coproto_field KEEP_ALIVE_FIELDS[] = {
    FIELD(PLAYER_ID,   &OVERWRITTEN, NULL, SET_BY_RELAY),
    FIELD(SERVER_TIME, &OVERWRITTEN, NULL, SET_BY_RELAY, IS_TIME)};

static const coproto_field WELCOME_FIELDS[] = {
    FIELD(PLAYER_ID,        NULL, &REQUIRED_ID),
    FIELD(PROTOCOL_VERSION, NULL, &RELAY_VERSION),
    FIELD(HOST_PLAYER_ID,   NULL, &WELCOME_HOST),
    FIELD(SERVER_NAME,      NULL, &OPTIONAL_TEXT),
    FIELD(SERVER_TIME,      NULL, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field SESSION_READY_FIELDS[] = {
    FIELD(PLAYER_ID,        NULL, &READY_ID),
    FIELD(PROTOCOL_VERSION, NULL, &RELAY_VERSION),
    FIELD(HOST_PLAYER_ID,   NULL, &READY_HOST),
    FIELD(SERVER_TIME,      NULL, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field WORLD_STATE_HOST_FIELDS[] = {
    FIELD(HOST_PLAYER_ID, NULL, &REQUIRED_ID),
    FIELD(SERVER_TIME,    NULL, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field DISCONNECT_FIELDS[] = {
    FIELD(PLAYER_ID,   NULL, &REQUIRED_ID),
    FIELD(SERVER_TIME, NULL, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

static const coproto_field SESSION_ENDED_FIELDS[] = {
    FIELD(CODE,        NULL, &REQUIRED_TEXT),
    FIELD(REASON,      NULL, &OPTIONAL_TEXT),
    FIELD(SERVER_TIME, NULL, &SERVER_TIME, SET_BY_RELAY, IS_TIME)};

/* Types: TYPE(type, name, sender, audience, delivery class, then the descriptor's other members) */

#define TYPES(TYPE)                                                                                             \
    TYPE(TRANSFORM, "transform", ANY_CLIENT, RELEVANT, UNRELIABLE_SEQUENCED,                                    \
         .sets_scope = true, .is_replaceable = true,                                                            \
         .caching = COPROTO_CACHED_FOR_EACH_SENDER, .catch_up = COPROTO_ON_ACTIVATION_OR_NEW_SCOPE,             \
         .rules.routing = COPROTO_TRN_1, .rules.content = COPROTO_TRN_1,                                        \
         .rules.acceptance = {COPROTO_TRN_3, COPROTO_TRN_4, COPROTO_TRN_5, COPROTO_TRN_6, COPROTO_WLD_7})       \
    TYPE(NPC_STATE, "npcState", HOST, ENTRY_BY_ENTRY, UNRELIABLE_SEQUENCED,                                     \
         .entries = &coproto_entry_descriptor, .is_replaceable = true,                                          \
         .caching = COPROTO_CACHED_LATEST_OF_ALL, .catch_up = COPROTO_ON_ACTIVATION_OR_NEW_SCOPE,               \
         .rules.routing = COPROTO_NPC_1, .rules.content = COPROTO_NPC_2,                                        \
         .rules.wrong_sender = COPROTO_NPC_1, .rules.acceptance = {COPROTO_NPC_2})                              \
    TYPE(WORLD_STATE, "worldState", HOST, EVERYONE, RELIABLE,                                                   \
         .caching = COPROTO_CACHED_LATEST_OF_ALL, .catch_up = COPROTO_ON_ACTIVATION,                            \
         .rules.routing = COPROTO_WLD_1, .rules.content = COPROTO_WLD_4,                                        \
         .rules.wrong_sender = COPROTO_WLD_2, .rules.acceptance = {COPROTO_WLD_3, COPROTO_WLD_4})               \
    TYPE(COMBAT_HIT, "combatHit", ANY_CLIENT, TARGET, RELIABLE,                                                 \
         .rules.routing = COPROTO_CMB_1, .rules.content = COPROTO_CMB_1,                                        \
         .rules.acceptance = {COPROTO_CMB_4})                                                                   \
    TYPE(HELLO, "hello", ANY_CLIENT, NOBODY, RELIABLE, .rules.acceptance = {COPROTO_SES_2})                     \
    TYPE(KEEP_ALIVE, "keepAlive", ANY_CLIENT, NOBODY, RELIABLE, .rules.acceptance = {COPROTO_LIM_11})           \
    TYPE(WELCOME, "welcome", RELAY, NOBODY, RELIABLE,                                                           \
         .rules.routing = COPROTO_SES_1, .rules.wrong_sender = COPROTO_SES_7)                                   \
    TYPE(SESSION_READY, "sessionReady", RELAY, NOBODY, RELIABLE,                                                \
         .rules.routing = COPROTO_SES_2, .rules.wrong_sender = COPROTO_SES_7)                                   \
    TYPE(WORLD_STATE_HOST, "worldStateHost", RELAY, NOBODY, RELIABLE,                                           \
         .rules.routing = COPROTO_HST_4, .rules.wrong_sender = COPROTO_SES_7)                                   \
    TYPE(DISCONNECT, "disconnect", RELAY, NOBODY, RELIABLE,                                                     \
         .rules.routing = COPROTO_SES_11, .rules.wrong_sender = COPROTO_SES_7)                                  \
    TYPE(SESSION_ENDED, "sessionEnded", RELAY, NOBODY, RELIABLE, .rules.wrong_sender = COPROTO_SES_7)

/* What follows is derived from the above. */

#define FIELDS(list) .fields = (list), .field_count = sizeof(list) / sizeof *(list)

#define AS_DESCRIPTOR(type, wire_name, from, to, class, ...)                                               \
    [COPROTO_##type] = {                                                                                   \
        .name = (wire_name), FIELDS(type##_FIELDS),                                                        \
        .sender = COPROTO_SENT_BY_##from, .audience = COPROTO_TO_##to, .delivery = COPROTO_##class,        \
        .client_sends = COPROTO_SENT_BY_##from != COPROTO_SENT_BY_RELAY,                                   \
        .relay_sends = COPROTO_SENT_BY_##from == COPROTO_SENT_BY_RELAY || COPROTO_TO_##to != COPROTO_TO_NOBODY, \
        __VA_ARGS__},
#define AS_DELIVERY(type, wire_name, from, to, class, ...) [COPROTO_##type] = COPROTO_##class,
#define AS_POINTER(type, ...) [COPROTO_##type] = &coproto_descriptors[COPROTO_##type],
#define AS_NAME(member, name) name,

const coproto_descriptor coproto_descriptors[COPROTO_KNOWN_TYPES] = {TYPES(AS_DESCRIPTOR)};
const coproto_descriptor *coproto_descriptors_in_use[COPROTO_KNOWN_TYPES] = {TYPES(AS_POINTER)};
const coproto_delivery coproto_deliveries[COPROTO_KNOWN_TYPES] = {TYPES(AS_DELIVERY)};
const char *const coproto_member_names[COPROTO_MEMBER_COUNT] = {COPROTO_MEMBERS(AS_NAME, AS_NAME)};

const coproto_descriptor coproto_entry_descriptor = {
    .name = "entry", .is_entry = true, .client_sends = true, .relay_sends = true, FIELDS(ENTRY_FIELDS),
    .rules.content = COPROTO_NPC_2};

const coproto_descriptor coproto_unknown_descriptor = {
    .name = "unknown", .client_sends = true, FIELDS(KEEP_ALIVE_FIELDS)};

/* clang-format on */
