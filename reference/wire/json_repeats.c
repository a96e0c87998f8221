/* Finds a repeated member name, without comparing every pair in a large object. */
#include "characters.h"
#include "json_reader.h"

#include <stdlib.h>

/* Up to this many, nothing is allocated. */
enum { FEW_NAMES = 24 };

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool find_repeat_by_sorting(const cJSON *object, bool *found) {
    size_t count = (size_t)cJSON_GetArraySize(object);
    const char **names = cJSON_malloc(count * sizeof *names);
    if (names == NULL) {
        return false;
    }
    const char **next = names;
    for (const cJSON *member = object->child; member != NULL; member = member->next) {
        *next++ = member->string;
    }
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++) {
        *found |= same_name(names[i - 1], names[i]);
    }
    cJSON_free(names);
    return true;
}

/* Names that differ in these two bytes need no comparing. */
static uint64_t name_bit(const char *name) {
    unsigned first = (unsigned char)name[0], second = first != 0 ? (unsigned char)name[1] : 0;
    return UINT64_C(1) << (first + 3 * second) % 64;
}

bool coproto_json_find_repeat(const cJSON *object, bool *found) {
    size_t count = 0;
    uint64_t seen = 0;
    *found = false;
    for (const cJSON *member = object->child; member != NULL && !*found; member = member->next) {
        if (count++ == FEW_NAMES) {
            return find_repeat_by_sorting(object, found);
        }
        uint64_t bit = name_bit(member->string);
        if ((seen & bit) != 0) {
            for (const cJSON *earlier = object->child; earlier != member; earlier = earlier->next) {
                *found |= same_name(earlier->string, member->string);
            }
        }
        seen |= bit;
    }
    return true;
}
