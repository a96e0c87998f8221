#include "dialect/strict_json.h"

#include "support/memory.h"

#include <coproto/json.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

static unsigned line_at(const char *source, const char *place) {
    unsigned line = 1;
    for (; source < place && *source != '\0'; source++) {
        line += *source == '\n';
    }
    return line;
}

const char *strict_json_string_end(const char *quote) {
    const char *at = quote + 1;
    while (*at != '\0' && *at != '"') {
        at += at[0] == '\\' && at[1] != '\0' ? 2 : 1;
    }
    return at + (*at == '"');
}

static void pass_token(const char **cursor) {
    const char *at = *cursor;
    at = *at == '"'                 ? strict_json_string_end(at)
         : *at == '{' || *at == '[' ? at + 1
                                    : at + strcspn(at, SPACE ",]}");
    *cursor = at + strspn(at, SPACE ",:]}");
}

/* Walks the tree and its text in step, and stops at the item. */
static bool find(const cJSON *item, const cJSON *sought, const char **cursor) {
    if (item == sought) {
        return true;
    }
    if (item->string != NULL) {
        pass_token(cursor);
    }
    pass_token(cursor);
    const cJSON *child = item->child;
    while (child != NULL && !find(child, sought, cursor)) {
        child = child->next;
    }
    return child != NULL;
}

unsigned strict_json_line(const char *source, const cJSON *tree, const cJSON *item) {
    const char *cursor = source + strspn(source, SPACE);
    find(tree, item, &cursor);
    return line_at(source, cursor);
}

typedef struct {
    const cJSON *item;
    size_t order;
} numbered_member;

static int by_name_then_order(const void *left, const void *right) {
    const numbered_member *one = left, *other = right;
    int order = strcmp(one->item->string, other->item->string);
    return order != 0 ? order : (one->order > other->order) - (one->order < other->order);
}

static const cJSON *repeated_member(const cJSON *value) {
    const cJSON *found = NULL;
    numbered_member *members = memory_new((size_t)cJSON_GetArraySize(value) * sizeof *members);
    size_t count = 0;
    for (const cJSON *child = value->child; child != NULL && found == NULL; child = child->next) {
        found = repeated_member(child);
        members[count] = (numbered_member){child, count};
        count += cJSON_IsObject(value) ? 1 : 0;
    }
    qsort(members, count, sizeof *members, by_name_then_order);
    for (size_t i = 1; i < count && found == NULL; i++) {
        found = strcmp(members[i - 1].item->string, members[i].item->string) == 0 ? members[i].item : NULL;
    }
    free(members);
    return found;
}

static bool is_sound(const char *source, const coproto_json *json, unsigned *line, text *cause) {
    static const coproto_json_remark FAULTS[] = {COPROTO_JSON_BROKEN, COPROTO_JSON_NON_FINITE,
                                                 COPROTO_JSON_NEAR, COPROTO_JSON_BYTE_ORDER_MARK,
                                                 COPROTO_JSON_UNPORTABLE};
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        if (coproto_json_has(json, FAULTS[i])) {
            size_t position = json->remarks[FAULTS[i]].position;
            *line = line_at(source, source + (position > 0 ? position - 1 : 0));
            return refuse(cause, "cannot read the JSON: %s", json->remarks[FAULTS[i]].message);
        }
    }
    if (json->tree == NULL) {
        return refuse(cause, "it is empty");
    }
    const cJSON *repeated = repeated_member(json->tree);
    if (repeated != NULL) {
        *line = strict_json_line(source, json->tree, repeated);
        return refuse(cause, "`%.60s` is given twice", repeated->string);
    }
    return true;
}

cJSON *strict_json_read(const char *source, unsigned *line, text *cause) {
    coproto_json json;
    memory_require(coproto_json_read(source, strlen(source), &json));
    *line = 1;
    if (!is_sound(source, &json, line, cause)) {
        cJSON_Delete(json.tree);
        return NULL;
    }
    return json.tree;
}
