#include "script/pattern.h"

#include "script/words.h"

#include <coproto/descriptor.h>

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
    return name != NULL ? coproto_type_find(name) : COPROTO_NO_PACKET;
}

coproto_rule pattern_main_rule(coproto_type type) {
    return coproto_describe(type)->rules.routing;
}
