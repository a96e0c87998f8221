/* Every packet type and member, with its bounds and the rule behind each way of being wrong. */
#include "coproto/tables.h"

#include "rulings.h"

#include <math.h>

/* clang-format off */

/* Bounds */

#define ELSE -INFINITY, INFINITY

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

#define NO_ID "outside 1 to 4,294,967,295"
#define ID_ZONES(...) {{1, UINT32_MAX, MUST_ACCEPT, NULL}, {ELSE, __VA_ARGS__, NO_ID}}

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

/* Forms. The macros take a ruling; a form that is not named here is accepted. */

#define ON(form, ...) [COPROTO_FORM_##form] = __VA_ARGS__
#define MISTYPED(...) ON(WRONG_KIND, __VA_ARGS__), ON(NOT_FINITE, __VA_ARGS__)
#define REQUIRED(...) ON(MISSING, __VA_ARGS__), ON(NULL, __VA_ARGS__), MISTYPED(__VA_ARGS__)
#define OPTIONAL(...) ON(NULL, REFUSABLE(O_16)), MISTYPED(__VA_ARGS__)
#define WIDE(...)     ON(WIDE_STRING, __VA_ARGS__), ON(WIDE_NUMBER, __VA_ARGS__)
#define NO_VALUE(...) ON(NOT_HEX, __VA_ARGS__), WIDE(__VA_ARGS__)
#define NO_FORM_ID(...) ON(LOOSE, __VA_ARGS__), NO_VALUE(__VA_ARGS__)
#define NOT_CANONICAL(...) ON(LOWER_CASE, __VA_ARGS__), ON(SHORT, __VA_ARGS__), ON(LOOSE, __VA_ARGS__)
#define FLOAT_COUNTS  ON(AS_FLOAT, SHOULD_ACCEPT(CMB_8))
#define RELAY_MUST    REQUIRED(MUST_REJECT(FRM_7))

#define CHECK(name, kind, zones, ...) static const coproto_check name = {COPROTO_KIND_##kind, zones, {__VA_ARGS__}}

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
      ON(EMPTY, SHOULD_REJECT(CMB_8)));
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

/* Types */

static const coproto_field TRANSFORM[] = {
    {COPROTO_PLAYER_ID,           &OVERWRITTEN, &SENDER},
    {COPROTO_X,                   &COORDINATE,  &RELAYED_COORDINATE},
    {COPROTO_Y,                   &COORDINATE,  &RELAYED_COORDINATE},
    {COPROTO_Z,                   &COORDINATE,  &RELAYED_COORDINATE},
    {COPROTO_ANGLE_Z,             &ANGLE,       &RELAYED_ANGLE},
    {COPROTO_CELL_ID,             &CELL,        &RELAYED_CELL},
    {COPROTO_WORLDSPACE_ID,       &WORLDSPACE,  &RELAYED_WORLDSPACE},
    {COPROTO_ANIMATION_DIRECTION, &DIRECTION,   &RELAYED_DIRECTION},
    {COPROTO_AIM_PITCH,           &PITCH,       &RELAYED_PITCH},
    {COPROTO_TURN_DELTA,          &TURN,        &RELAYED_TURN},
    {COPROTO_CLIENT_TIME,         &CLIENT_TIME, &CLIENT_TIME},
    {COPROTO_SERVER_TIME,         &OVERWRITTEN, &SERVER_TIME}};

static const coproto_field NPC_STATE[] = {
    {COPROTO_PLAYER_ID,   &OVERWRITTEN, &SENDER},
    {COPROTO_NPCS,        &NPCS,        &RELAYED_NPCS},
    {COPROTO_CLIENT_TIME, &CLIENT_TIME, &CLIENT_TIME},
    {COPROTO_SERVER_TIME, &OVERWRITTEN, &SERVER_TIME}};

static const coproto_field ENTRY[] = {
    {COPROTO_SOURCE_FORM_ID, &SOURCE,           &SOURCE},
    {COPROTO_CELL_ID,        &ENTRY_CELL,       &ENTRY_CELL},
    {COPROTO_WORLDSPACE_ID,  &ENTRY_WORLDSPACE, &ENTRY_WORLDSPACE},
    {COPROTO_X,              &ENTRY_COORDINATE, &ENTRY_COORDINATE},
    {COPROTO_Y,              &ENTRY_COORDINATE, &ENTRY_COORDINATE},
    {COPROTO_Z,              &ENTRY_COORDINATE, &ENTRY_COORDINATE},
    {COPROTO_ANGLE_Z,        &ENTRY_ANGLE,      &ENTRY_ANGLE},
    {COPROTO_NPC_ID,         &NPC_ID,           &NPC_ID},
    {COPROTO_BASE_FORM_ID,   &BASE,             &BASE},
    {COPROTO_IS_DEAD,        &IS_DEAD,          &IS_DEAD}};

static const coproto_field WORLD_STATE[] = {
    {COPROTO_PLAYER_ID,        &OVERWRITTEN, &SENDER},
    {COPROTO_GAME_HOUR,        &HOUR,        &RELAYED_HOUR},
    {COPROTO_GAME_DAYS_PASSED, &DAY,         &RELAYED_DAY},
    {COPROTO_WEATHER_FORM_ID,  &WEATHER,     &RELAYED_WEATHER},
    {COPROTO_TIME_SYNC,        &TIME_SYNC,   &RELAYED_TIME_SYNC},
    {COPROTO_CLIENT_TIME,      &CLIENT_TIME, &CLIENT_TIME},
    {COPROTO_SERVER_TIME,      &OVERWRITTEN, &SERVER_TIME}};

static const coproto_field COMBAT_HIT[] = {
    {COPROTO_PLAYER_ID,        &OVERWRITTEN, &SENDER},
    {COPROTO_TARGET_PLAYER_ID, &TARGET,      &RELAYED_TARGET},
    {COPROTO_SEQUENCE,         &SEQUENCE,    &RELAYED_SEQUENCE},
    {COPROTO_DAMAGE,           &DAMAGE,      &RELAYED_DAMAGE},
    {COPROTO_WEAPON_FORM_ID,   &WEAPON,      &RELAYED_WEAPON},
    {COPROTO_SERVER_TIME,      &OVERWRITTEN, &SERVER_TIME}};

static const coproto_field HELLO[] = {
    {COPROTO_PLAYER_ID,        &OVERWRITTEN, NULL},
    {COPROTO_PROTOCOL_VERSION, &VERSION,     NULL},
    {COPROTO_SERVER_TIME,      &OVERWRITTEN, NULL}};

static const coproto_field KEEP_ALIVE[] = {
    {COPROTO_PLAYER_ID,   &OVERWRITTEN, NULL},
    {COPROTO_SERVER_TIME, &OVERWRITTEN, NULL}};

static const coproto_field WELCOME[] = {
    {COPROTO_PLAYER_ID,        NULL, &REQUIRED_ID},
    {COPROTO_PROTOCOL_VERSION, NULL, &RELAY_VERSION},
    {COPROTO_HOST_PLAYER_ID,   NULL, &WELCOME_HOST},
    {COPROTO_SERVER_NAME,      NULL, &OPTIONAL_TEXT},
    {COPROTO_SERVER_TIME,      NULL, &SERVER_TIME}};

static const coproto_field SESSION_READY[] = {
    {COPROTO_PLAYER_ID,        NULL, &READY_ID},
    {COPROTO_PROTOCOL_VERSION, NULL, &RELAY_VERSION},
    {COPROTO_HOST_PLAYER_ID,   NULL, &READY_HOST},
    {COPROTO_SERVER_TIME,      NULL, &SERVER_TIME}};

static const coproto_field WORLD_STATE_HOST[] = {
    {COPROTO_HOST_PLAYER_ID, NULL, &REQUIRED_ID},
    {COPROTO_SERVER_TIME,    NULL, &SERVER_TIME}};

static const coproto_field DISCONNECT[] = {
    {COPROTO_PLAYER_ID,   NULL, &REQUIRED_ID},
    {COPROTO_SERVER_TIME, NULL, &SERVER_TIME}};

static const coproto_field SESSION_ENDED[] = {
    {COPROTO_CODE,        NULL, &REQUIRED_TEXT},
    {COPROTO_REASON,      NULL, &OPTIONAL_TEXT},
    {COPROTO_SERVER_TIME, NULL, &SERVER_TIME}};

#define FIELDS(list) (list), sizeof(list) / sizeof *(list)

const coproto_layout coproto_layouts[COPROTO_KNOWN_TYPES] = {
    /*                                              client relay */
    [COPROTO_TRANSFORM]        = {"transform",      true,  true,  FIELDS(TRANSFORM)},
    [COPROTO_NPC_STATE]        = {"npcState",       true,  true,  FIELDS(NPC_STATE)},
    [COPROTO_WORLD_STATE]      = {"worldState",     true,  true,  FIELDS(WORLD_STATE)},
    [COPROTO_COMBAT_HIT]       = {"combatHit",      true,  true,  FIELDS(COMBAT_HIT)},
    [COPROTO_HELLO]            = {"hello",          true,  false, FIELDS(HELLO)},
    [COPROTO_KEEP_ALIVE]       = {"keepAlive",      true,  false, FIELDS(KEEP_ALIVE)},
    [COPROTO_WELCOME]          = {"welcome",        false, true,  FIELDS(WELCOME)},
    [COPROTO_SESSION_READY]    = {"sessionReady",   false, true,  FIELDS(SESSION_READY)},
    [COPROTO_WORLD_STATE_HOST] = {"worldStateHost", false, true,  FIELDS(WORLD_STATE_HOST)},
    [COPROTO_DISCONNECT]       = {"disconnect",     false, true,  FIELDS(DISCONNECT)},
    [COPROTO_SESSION_ENDED]    = {"sessionEnded",   false, true,  FIELDS(SESSION_ENDED)}};

const coproto_layout coproto_entry_layout = {"entry", true, true, FIELDS(ENTRY)};

/* clang-format on */

/* The types that are left out are reliable. */
const coproto_delivery coproto_deliveries[COPROTO_KNOWN_TYPES] = {
    [COPROTO_TRANSFORM] = COPROTO_UNRELIABLE_SEQUENCED,
    [COPROTO_NPC_STATE] = COPROTO_UNRELIABLE_SEQUENCED,
};

const char *const coproto_member_names[COPROTO_MEMBER_COUNT] = {
    [COPROTO_PLAYER_ID] = "playerId",
    [COPROTO_SERVER_TIME] = "serverTime",
    [COPROTO_CLIENT_TIME] = "clientTime",
    [COPROTO_X] = "x",
    [COPROTO_Y] = "y",
    [COPROTO_Z] = "z",
    [COPROTO_ANGLE_Z] = "angleZ",
    [COPROTO_CELL_ID] = "cellId",
    [COPROTO_WORLDSPACE_ID] = "worldspaceId",
    [COPROTO_ANIMATION_DIRECTION] = "animationDirection",
    [COPROTO_AIM_PITCH] = "aimPitch",
    [COPROTO_TURN_DELTA] = "turnDelta",
    [COPROTO_NPCS] = "npcs",
    [COPROTO_SOURCE_FORM_ID] = "sourceFormId",
    [COPROTO_NPC_ID] = "npcId",
    [COPROTO_BASE_FORM_ID] = "baseFormId",
    [COPROTO_IS_DEAD] = "isDead",
    [COPROTO_GAME_HOUR] = "gameHour",
    [COPROTO_GAME_DAYS_PASSED] = "gameDaysPassed",
    [COPROTO_WEATHER_FORM_ID] = "weatherFormId",
    [COPROTO_TIME_SYNC] = "timeSync",
    [COPROTO_TARGET_PLAYER_ID] = "targetPlayerId",
    [COPROTO_SEQUENCE] = "sequence",
    [COPROTO_DAMAGE] = "damage",
    [COPROTO_WEAPON_FORM_ID] = "weaponFormId",
    [COPROTO_PROTOCOL_VERSION] = "protocolVersion",
    [COPROTO_HOST_PLAYER_ID] = "worldStateHostPlayerId",
    [COPROTO_SERVER_NAME] = "serverName",
    [COPROTO_CODE] = "code",
    [COPROTO_REASON] = "reason",
};

coproto_delivery coproto_type_delivery(coproto_type type) {
    return (unsigned)type < COPROTO_KNOWN_TYPES ? coproto_deliveries[type] : COPROTO_RELIABLE;
}

const char *coproto_type_name(coproto_type type) {
    return coproto_layouts[type].name;
}

const char *coproto_member_name(coproto_member member) {
    return coproto_member_names[member];
}
