/* movement-correction: `movementType`, and `positionCorrection`. */
#include "wire/amendments.h"
#include "wire/digest.h"
#include "wire/notation.h"

#include <cjson/cJSON.h>
#include <string.h>

static const char *const MOVEMENT_TYPES[] = {"normal",      "teleport", "cell_change", "worldspace_change",
                                             "fast_travel", "load",     "spawn"};

static coproto_tree_reading read_movement_type(const cJSON *value) {
    for (size_t i = 0; cJSON_IsString(value) && i < sizeof MOVEMENT_TYPES / sizeof *MOVEMENT_TYPES; i++) {
        if (strcmp(value->valuestring, MOVEMENT_TYPES[i]) == 0) {
            return coproto_tree_taken(COPROTO_FORM_PLAIN, coproto_digest(value));
        }
    }
    return coproto_tree_refused("none of the seven types of movement");
}

static const char *const SAMPLES[] = {
    "\"normal\"",      "\"teleport\"", "\"cell_change\"", "\"worldspace_change\"",
    "\"fast_travel\"", "\"load\"",     "\"spawn\"",       NULL};

static const coproto_tree TYPE_NAMES = {
    .read = read_movement_type,
    .schema = "{\"enum\":[\"normal\",\"teleport\",\"cell_change\",\"worldspace_change\",\"fast_travel\","
              "\"load\",\"spawn\",null]}",
    .samples = SAMPLES};

/* clang-format off */
static TREE_CHECK(MOVEMENT_TYPE, TYPE_NAMES, OPTIONAL(SHOULD_REJECT(MOV_6)));
static TREE_CHECK(RELAYED_TYPE,  TYPE_NAMES, OPTIONAL(UNDECIDED_FLAW));
CHECK(NUMBER,     NUMBER,  NULL, RELAY_MUST);
CHECK(CELL,       FORM_ID, NULL, RELAY_MUST, ON(EMPTY, MUST_REJECT(FRM_7)), NO_FORM_ID(MUST_REJECT(FRM_7)));
CHECK(WORLDSPACE, FORM_ID, NULL, OPTIONAL(UNDECIDED_FLAW), NO_FORM_ID(UNDECIDED_FLAW));

static const coproto_field TRANSFORM_FIELDS[] = {
    NEW_FIELD("movementType", &MOVEMENT_TYPE, &RELAYED_TYPE, NOT_KEPT, .follows_state = true)};

static const coproto_field CORRECTION_FIELDS[] = {
    FIELD(X,             NULL, &NUMBER),
    FIELD(Y,             NULL, &NUMBER),
    FIELD(Z,             NULL, &NUMBER),
    FIELD(ANGLE_Z,       NULL, &NUMBER),
    FIELD(CELL_ID,       NULL, &CELL),
    FIELD(WORLDSPACE_ID, NULL, &WORLDSPACE)};
/* clang-format on */

static void describe(void) {
    ADD_FIELDS(coproto_amend(COPROTO_TRANSFORM), TRANSFORM_FIELDS);
    coproto_descriptor *correction = coproto_add_type(
        (coproto_descriptor){.name = "positionCorrection",
                             .sender = COPROTO_SENT_BY_RELAY,
                             .rules = {.routing = COPROTO_MOV_5, .wrong_sender = COPROTO_SES_7}});
    ADD_FIELDS(correction, CORRECTION_FIELDS);
    coproto_add_fields(correction, coproto_field_find(coproto_describe(COPROTO_SESSION_ENDED), "reason"), 1);
    coproto_add_fields(correction, coproto_field_find(coproto_describe(COPROTO_SESSION_ENDED), "serverTime"),
                       1);
}

const coproto_extension coproto_movement_correction = {
    .name = "movement-correction",
    .topic = "MOV-",
    .summary =
        "A relay refuses a transform that goes too far or too often, and answers it with "
        "`positionCorrection`. "
        "`movementType` is `normal`, which is the default, or `teleport`, `cell_change`, "
        "`worldspace_change`, "
        "`fast_travel`, `load` or `spawn`. The *allowance* is a distance in three dimensions, inclusive: 512 "
        "units, and 2,500 more for each second since the last accepted transform, up to 5 s. Of MOV-1 to "
        "MOV-4, "
        "the first that fits decides.\n\n"
        "A relay may refuse a place beyond 393,216 in either direction. It may close a client for that, or "
        "for a "
        "move of more than four times the allowance.",
    .sign_type = "positionCorrection",
    .describe = describe};
