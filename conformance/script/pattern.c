#include "script/pattern.h"

#include "script/words.h"

#include <string.h>

static bool has_long_list(const cJSON *value) {
    for (const cJSON *child = value->child; child != NULL; child = child->next) {
        if (has_long_list(child)) {
            return true;
        }
    }
    return cJSON_IsArray(value) && cJSON_GetArraySize(value) > PATTERN_MAX_LIST;
}

cJSON *pattern_parse(const text *source, text *cause) {
    if (source->length > COPROTO_MAX_LINE) {
        refuse(cause, "the pattern is longer than %d bytes", COPROTO_MAX_LINE);
        return NULL;
    }
    cJSON *pattern = cJSON_ParseWithOpts(text_string(source), NULL, true);
    if (!cJSON_IsObject(pattern)) {
        refuse(cause, "a pattern is a JSON object or `$sent`, and `%s` is neither", text_string(source));
    } else if (has_long_list(pattern)) {
        refuse(cause, "a list in a pattern can have at most %d elements", PATTERN_MAX_LIST);
    } else {
        return pattern;
    }
    cJSON_Delete(pattern);
    return NULL;
}

coproto_type pattern_type(const cJSON *pattern) {
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(pattern, "type"));
    if (name == NULL) {
        return COPROTO_NO_PACKET;
    }
    coproto_type type = COPROTO_TRANSFORM;
    while (type < COPROTO_UNKNOWN_TYPE && strcmp(name, coproto_type_name(type)) != 0) {
        type++;
    }
    return type;
}

coproto_rule pattern_main_rule(coproto_type type) {
    static const coproto_rule RULES[COPROTO_NO_PACKET + 1] = {
        [COPROTO_TRANSFORM] = COPROTO_TRN_1,        [COPROTO_NPC_STATE] = COPROTO_NPC_1,
        [COPROTO_WORLD_STATE] = COPROTO_WLD_1,      [COPROTO_COMBAT_HIT] = COPROTO_CMB_1,
        [COPROTO_WELCOME] = COPROTO_SES_1,          [COPROTO_SESSION_READY] = COPROTO_SES_2,
        [COPROTO_WORLD_STATE_HOST] = COPROTO_HST_4, [COPROTO_DISCONNECT] = COPROTO_SES_11,
    };
    return RULES[type];
}
