/* game-client: the members that the game's client sends in its transforms, and wants in the handshake. */
#include "../player-state/descriptors_members.h"
#include "wire/amendments.h"
#include "wire/digest.h"
#include "wire/notation.h"

#include <cjson/cJSON.h>

static coproto_tree_reading read_word(const cJSON *value) {
    return cJSON_IsString(value) ? coproto_tree_taken(COPROTO_FORM_PLAIN, coproto_digest(value))
                                 : coproto_tree_refused("not a string");
}

static const char *const SAMPLES[] = {"\"normal\"", "\"teleport\"", "\"cell_change\"", NULL};
static const coproto_tree ANY_WORD = {
    .read = read_word, .schema = "{\"type\":[\"string\",\"null\"]}", .samples = SAMPLES};

/* No rule says what a relay does with a value that the game would not send. */
/* clang-format off */
#define OPEN_IF_ODD OPTIONAL(UNDECIDED_FLAW), ON(LOOSE, UNDECIDED_FLAW)
#define KEPT_FIELD(name, check) NEW_FIELD(name, &(check), &(check), KEPT(IF_MUST_ACCEPT), BY(GAM_1))

static const coproto_zone SPEEDS[]   = {{0, 10000, MUST_ACCEPT, NULL}, {ELSE, UNDECIDED, NULL}};
static const coproto_zone VERSIONS[] = {{2, 2, MUST_ACCEPT, NULL}, {ELSE, MUST_REJECT(GAM_2), "not 2"}};

CHECK(SPEED,       NUMBER,  SPEEDS,   OPEN_IF_ODD);
CHECK(FLAG,        BOOLEAN, NULL,     OPEN_IF_ODD);
CHECK(VERSION,     INTEGER, VERSIONS, REQUIRED(MUST_REJECT(GAM_2)));
CHECK(ANY_VERSION, INTEGER, NULL,     REQUIRED(MUST_REJECT(GAM_2)));
static TREE_CHECK(WORD,       ANY_WORD,               OPEN_IF_ODD);
static TREE_CHECK(ACTIONS,    coproto_action_events,  OPEN_IF_ODD);
static TREE_CHECK(ITEMS,      coproto_equipped_items, OPEN_IF_ODD);
static TREE_CHECK(APPEARANCE, coproto_appearance,     OPEN_IF_ODD);
static TREE_CHECK(NAME,       coproto_character_name, OPEN_IF_ODD);

static const coproto_field TYPE_FIELDS[] = {KEPT_FIELD("movementType", WORD)};

static const coproto_field MOTION_FIELDS[] = {
    KEPT_FIELD("movementSpeed", SPEED),
    KEPT_FIELD("isMoving",      FLAG),
    KEPT_FIELD("isSprinting",   FLAG),
    KEPT_FIELD("isSneaking",    FLAG),
    KEPT_FIELD("isJumping",     FLAG),
    KEPT_FIELD("isCrouching",   FLAG),
    KEPT_FIELD("weaponDrawn",   FLAG)};

static const coproto_field STATE_FIELDS[] = {
    KEPT_FIELD("actionEvents",  ACTIONS),
    KEPT_FIELD("equippedItems", ITEMS),
    KEPT_FIELD("appearance",    APPEARANCE),
    KEPT_FIELD("characterName", NAME)};

static const coproto_field READY_FIELDS[] = {NEW_FIELD("serverProtocolVersion", NULL, &VERSION)};
/* clang-format on */

static void describe_transform(void) {
    coproto_descriptor *transform = coproto_amend(COPROTO_TRANSFORM);
    coproto_field *checked_type = coproto_amend_field(transform, "movementType");
    if (checked_type != NULL) {
        checked_type->keeping = COPROTO_KEPT_IF_MUST_ACCEPT;
        checked_type->change_rule = COPROTO_GAM_1;
    } else {
        ADD_FIELDS(transform, TYPE_FIELDS);
    }
    ADD_FIELDS(transform, MOTION_FIELDS);
    if (coproto_type_find("playerState") == COPROTO_UNKNOWN_TYPE) {
        ADD_FIELDS(transform, STATE_FIELDS);
    }
}

static void require_plain_ids(coproto_type type) {
    static const char *const IDS[] = {"playerId", "worldStateHostPlayerId", "targetPlayerId",
                                      "authorityPlayerId"};
    for (size_t i = 0; coproto_describe(type)->relay_sends && i < sizeof IDS / sizeof *IDS; i++) {
        if (coproto_field_find(coproto_describe(type), IDS[i]) != NULL) {
            coproto_check *check =
                coproto_amend_check(&coproto_amend_field(coproto_amend(type), IDS[i])->from_relay);
            check->forms[COPROTO_FORM_AS_FLOAT] = (coproto_ruling)NOTE(GAM_2);
        }
    }
}

static void describe(void) {
    describe_transform();
    coproto_descriptor *entry = coproto_amend_entries(coproto_amend(COPROTO_NPC_STATE));
    coproto_amend_field(entry, "npcId")->change_rule = COPROTO_GAM_4;
    coproto_amend_field(entry, "baseFormId")->change_rule = COPROTO_GAM_4;

    coproto_amend_field(coproto_amend(COPROTO_WELCOME), "protocolVersion")->from_relay = &ANY_VERSION;
    coproto_descriptor *ready = coproto_amend(COPROTO_SESSION_READY);
    coproto_amend_field(ready, "protocolVersion")->from_relay = &VERSION;
    ADD_FIELDS(ready, READY_FIELDS);
    coproto_check *id = coproto_amend_check(&coproto_amend_field(ready, "playerId")->from_relay);
    id->forms[COPROTO_FORM_MISSING] = id->forms[COPROTO_FORM_NULL] = (coproto_ruling)MUST_REJECT(GAM_2);
    COPROTO_FOR_EACH_TYPE(type) {
        require_plain_ids(type);
    }
}

const coproto_extension coproto_game_client = {
    .name = "game-client",
    .topic = "GAM-",
    .summary =
        "The game's own client needs more than the protocol's documents promise. These rules narrow O-6, "
        "O-8, O-9 and O-18. The table that GAM-1 speaks of is that of `player-state`.",
    .sign_type = "sessionReady",
    .sign_member = "serverProtocolVersion",
    .describe = describe};
