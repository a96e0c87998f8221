#include "descriptors_members.h"

#include "wire/digest.h"
#include "wire/reading.h"

#include <math.h>
#include <string.h>

enum { MOST_ACTIONS = 16, MOST_ITEMS = 32, LONGEST_SLOT = 64, LONGEST_NAME = 128, RANGED = 3 };

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

/* 0 unless it is a whole number. */
static double whole_number(const cJSON *value) {
    return cJSON_IsNumber(value) && value->valuedouble == floor(value->valuedouble) ? value->valuedouble : 0;
}

static bool is_list(const cJSON *value, int most) {
    return cJSON_IsArray(value) && cJSON_GetArraySize(value) <= most;
}

/* PST-5 may be read as rejecting members that the table does not name, and FRM-8 as forbidding that. */
static coproto_tree_reading read_actions(const cJSON *list) {
    if (!is_list(list, MOST_ACTIONS)) {
        return coproto_tree_refused("not a list of at most 16 actions");
    }
    uint64_t digest = 0;
    bool is_open = false;
    for (const cJSON *action = list->child; action != NULL; action = action->next) {
        double sequence = whole_number(member(action, "sequence"));
        double type = whole_number(member(action, "type"));
        const char *name = cJSON_GetStringValue(member(action, "eventName"));
        if (sequence < 1) {
            return coproto_tree_refused("an action has no whole sequence from 1");
        }
        if (type < 1 || type > RANGED || name == NULL ||
            strcmp(name, type == RANGED ? "fireSingle" : "meleeattackStart") != 0) {
            return coproto_tree_refused(
                "an action's type is not 1, 2 or 3, or does not go with its eventName");
        }
        is_open |= sequence > UINT32_MAX || cJSON_GetArraySize(action) > 3;
        digest = coproto_digest_pair(digest, (uint64_t)fmin(sequence, UINT32_MAX) * 4 + (uint64_t)type);
    }
    return coproto_tree_taken(is_open ? COPROTO_FORM_LOOSE : COPROTO_FORM_PLAIN, digest);
}

static bool repeats_slot(const cJSON *list, const cJSON *item, const char *slot) {
    for (const cJSON *earlier = list->child; earlier != item; earlier = earlier->next) {
        if (strcmp(member(earlier, "slot")->valuestring, slot) == 0) {
            return true;
        }
    }
    return false;
}

/* The order of the items and the spelling of a FormID are no part of the value, and "" equals zero. */
static coproto_tree_reading read_items(const cJSON *list) {
    if (!is_list(list, MOST_ITEMS)) {
        return coproto_tree_refused("not a list of at most 32 items");
    }
    uint64_t digest = 0;
    bool is_open = false;
    for (const cJSON *item = list->child; item != NULL; item = item->next) {
        const char *slot = cJSON_GetStringValue(member(item, "slot"));
        const cJSON *form_id = member(item, "formId");
        reading form = cJSON_IsString(form_id) ? coproto_read_form_id(form_id->valuestring)
                                               : unreadable(COPROTO_FORM_WRONG_KIND);
        /* "Zero" may mean the number too. */
        bool is_number_zero = cJSON_IsNumber(form_id) && form_id->valuedouble == 0;
        if (slot == NULL || *slot == '\0' || strlen(slot) > LONGEST_SLOT || repeats_slot(list, item, slot)) {
            return coproto_tree_refused("an item's slot is no string of 1 to 64 bytes, or comes twice");
        }
        if (!is_number_zero && form.form != COPROTO_FORM_EMPTY &&
            (!form.readable || form.form == COPROTO_FORM_LOOSE)) {
            return coproto_tree_refused("an item's formId is neither a FormID nor empty");
        }
        is_open |= is_number_zero || cJSON_GetArraySize(item) > 2;
        digest += coproto_digest_pair(coproto_digest(member(item, "slot")), (uint64_t)form.value);
    }
    return coproto_tree_taken(is_open ? COPROTO_FORM_LOOSE : COPROTO_FORM_PLAIN, digest);
}

static coproto_tree_reading read_appearance(const cJSON *value) {
    return cJSON_IsObject(value) ? coproto_tree_taken(COPROTO_FORM_PLAIN, coproto_digest(value))
                                 : coproto_tree_refused("not an object");
}

static coproto_tree_reading read_name(const cJSON *value) {
    return cJSON_IsString(value) && strlen(value->valuestring) <= LONGEST_NAME
               ? coproto_tree_taken(COPROTO_FORM_PLAIN, coproto_digest(value))
               : coproto_tree_refused("not a string of at most 128 bytes");
}

static const char *const ACTION_SAMPLES[] = {
    "[]", "[{\"sequence\":1,\"type\":1,\"eventName\":\"meleeattackStart\"}]",
    "[{\"sequence\":2,\"type\":2,\"eventName\":\"meleeattackStart\"}]",
    "[{\"sequence\":3,\"type\":3,\"eventName\":\"fireSingle\"},{\"sequence\":4,\"type\":3,\"eventName\":"
    "\"fireSingle\"}]",
    NULL};

static const char *const ITEM_SAMPLES[] = {
    "[]", "[{\"slot\":\"rightHand\",\"formId\":\"\"}]", "[{\"slot\":\"rightHand\",\"formId\":\"0000003C\"}]",
    "[{\"slot\":\"body\",\"formId\":\"0001eed7\"},{\"slot\":\"rightHand\",\"formId\":\"000000A1\"}]", NULL};

static const char *const APPEARANCE_SAMPLES[] = {
    "{}", "{\"isFemale\":true}", "{\"hairColor\":\"0019EE5D\",\"weight\":{\"thin\":0.25,\"large\":0.75}}",
    "{\"headParts\":[\"0001EEBB\",\"0014EC22\"]}", NULL};

static const char *const NAME_SAMPLES[] = {"\"Nate\"", "\"Nora\"", "\"\"", "\"Zo\\u00eb\"", NULL};

const coproto_tree coproto_action_events = {
    .read = read_actions,
    .schema = "{\"type\":[\"array\",\"null\"],\"maxItems\":16,\"items\":{\"type\":\"object\","
              "\"required\":[\"sequence\",\"type\",\"eventName\"],"
              "\"properties\":{\"sequence\":{\"type\":\"integer\",\"minimum\":1}},\"anyOf\":["
              "{\"properties\":{\"type\":{\"enum\":[1,2]},\"eventName\":{\"const\":\"meleeattackStart\"}}},"
              "{\"properties\":{\"type\":{\"const\":3},\"eventName\":{\"const\":\"fireSingle\"}}}]}}",
    .samples = ACTION_SAMPLES};

const coproto_tree coproto_equipped_items = {
    .read = read_items,
    .schema =
        "{\"type\":[\"array\",\"null\"],\"maxItems\":32,\"items\":{\"type\":\"object\","
        "\"required\":[\"slot\",\"formId\"],\"properties\":{"
        "\"slot\":{\"type\":\"string\",\"minLength\":1,\"maxLength\":64},"
        "\"formId\":{\"anyOf\":[{\"type\":\"string\",\"pattern\":\"^[0-9A-Fa-f]{0,8}$\"},{\"const\":0}]}}}}",
    .samples = ITEM_SAMPLES};

const coproto_tree coproto_appearance = {.read = read_appearance,
                                         .schema = "{\"type\":[\"object\",\"null\"]}",
                                         .samples = APPEARANCE_SAMPLES,
                                         .is_personal = true};

const coproto_tree coproto_character_name = {.read = read_name,
                                             .schema = "{\"type\":[\"string\",\"null\"],\"maxLength\":128}",
                                             .samples = NAME_SAMPLES,
                                             .is_personal = true};
