/* Builds cJSON trees. Running out of memory ends the program. */
#ifndef SCHEMA_BUILDING_H
#define SCHEMA_BUILDING_H

#include "support/memory.h"

#include <cjson/cJSON.h>

/* These return `value`, which then belongs to the parent. */
static inline cJSON *put(cJSON *object, const char *name, cJSON *value) {
    memory_require(cJSON_AddItemToObject(object, name, value));
    return value;
}

static inline cJSON *append(cJSON *list, cJSON *value) {
    memory_require(cJSON_AddItemToArray(list, value));
    return value;
}

static inline cJSON *put_object(cJSON *object, const char *name) {
    return put(object, name, cJSON_CreateObject());
}

static inline void put_string(cJSON *object, const char *name, const char *string) {
    put(object, name, cJSON_CreateString(string));
}

#endif
