#include "report/json/values.h"

#include "support/clean_text.h"
#include "support/memory.h"

cJSON *put(cJSON *parent, const char *name, cJSON *item) {
    memory_require(name != NULL ? cJSON_AddItemToObject(parent, name, item)
                                : cJSON_AddItemToArray(parent, item));
    return item;
}

void put_string(cJSON *parent, const char *name, const char *string) {
    text clean = {0};
    text_add_clean(&clean, string);
    put(parent, name, cJSON_CreateString(text_string(&clean)));
    text_free(&clean);
}

void put_strings(cJSON *parent, const char *name, char *const *strings, size_t count) {
    cJSON *list = put(parent, name, cJSON_CreateArray());
    for (size_t i = 0; i < count; i++) {
        put_string(list, NULL, strings[i]);
    }
}

void put_count(cJSON *parent, const char *name, uint64_t count) {
    put(parent, name, cJSON_CreateNumber((double)count));
}

void put_time(cJSON *parent, const char *name, coproto_time time) {
    coproto_time microseconds = time / 1000;
    put(parent, name, cJSON_CreateNumber((double)microseconds / 1e6));
}

void put_rules(cJSON *parent, const char *name, const rule_set *rules) {
    cJSON *ids = put(parent, name, cJSON_CreateArray());
    FOR_EACH_RULE(rule) {
        if (rule_set_has(rules, rule)) {
            put_string(ids, NULL, coproto_rule_id(rule));
        }
    }
}

void put_not_judged(cJSON *parent, const not_judged *counts) {
    cJSON *list = put(parent, "not_judged", cJSON_CreateArray());
    for (not_judged_reason reason = 0; reason < NOT_JUDGED_REASONS; reason++) {
        if (counts->packets[reason] > 0) {
            cJSON *object = put(list, NULL, cJSON_CreateObject());
            put_string(object, "reason", not_judged_id(reason));
            put_count(object, "packets", counts->packets[reason]);
            put_string(object, "text", not_judged_text(reason));
        }
    }
}
