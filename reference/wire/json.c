/* Scans a text, has cJSON parse it or a repaired copy, and adds to the tree what cJSON leaves out. */
#include "coproto/json.h"

#include "characters.h"
#include "repeats.h"
#include "scan.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

/* Up to these sizes, nothing is allocated but the tree. */
enum { FEW_NAMES = 24, FEW_NUMBERS = 512 };

typedef struct {
    const unsigned char *spellings;
    bool repeated_name, out_of_memory;
} tree_walk;

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void find_repeat_by_sorting(const cJSON *object, tree_walk *walk) {
    size_t count = (size_t)cJSON_GetArraySize(object);
    const char **names = malloc(count * sizeof *names);
    if (names == NULL) {
        walk->out_of_memory = true;
        return;
    }
    const char **next = names;
    for (const cJSON *member = object->child; member != NULL; member = member->next) {
        *next++ = member->string;
    }
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++) {
        walk->repeated_name |= same_name(names[i - 1], names[i]);
    }
    free(names);
}

/* Names that differ in these two bytes need no comparing. */
static uint64_t name_bit(const char *name) {
    unsigned first = (unsigned char)name[0], second = first != 0 ? (unsigned char)name[1] : 0;
    return UINT64_C(1) << (first + 3 * second) % 64;
}

static void find_repeat(const cJSON *object, tree_walk *walk) {
    size_t count = 0;
    uint64_t seen = 0;
    for (const cJSON *member = object->child; member != NULL; member = member->next) {
        if (count++ == FEW_NAMES) {
            find_repeat_by_sorting(object, walk);
            return;
        }
        uint64_t bit = name_bit(member->string);
        if ((seen & bit) != 0) {
            for (const cJSON *earlier = object->child; earlier != member; earlier = earlier->next) {
                walk->repeated_name |= same_name(earlier->string, member->string);
            }
        }
        seen |= bit;
    }
}

bool coproto_names_are_distinct(const cJSON *object) {
    tree_walk walk = {0};
    find_repeat(object, &walk);
    return !walk.repeated_name && !walk.out_of_memory;
}

/* Visits `item` and its later siblings in the order of the text. COPROTO_JSON_KEPT_DEPTH bounds the
 * recursion. */
static void annotate(cJSON *item, tree_walk *walk) {
    for (; item != NULL; item = item->next) {
        if (item->type == cJSON_Number) {
            item->valueint = *walk->spellings++;
        } else if (item->type == cJSON_Object) {
            find_repeat(item, walk);
        }
        if (item->child != NULL) {
            annotate(item->child, walk);
        }
    }
}

/* `scan` has not been run yet. */
static cJSON *parse_repaired(scanner scan) {
    char *copy = malloc((size_t)(scan.end - scan.start) * SCAN_GROWTH);
    if (copy == NULL) {
        return NULL;
    }
    scan.copy = copy;
    coproto_scan_text(&scan);
    cJSON *tree = cJSON_ParseWithLength(copy, (size_t)(scan.copy - copy));
    free(copy);
    return tree;
}

static bool scan_and_parse(const char *text, size_t length, unsigned char *spellings, coproto_json *json) {
    const unsigned char *bytes = (const unsigned char *)text;
    scanner fresh = {.start = bytes, .at = bytes, .end = bytes + length, .json = json};
    fresh.spellings = spellings;
    scanner scan = fresh;
    if (!coproto_scan_text(&scan)) {
        return true;
    }
    cJSON *tree = scan.needs_repair ? parse_repaired(fresh) : cJSON_ParseWithLength(text, length);
    tree_walk walk = {.spellings = spellings};
    annotate(tree, &walk);
    if (walk.out_of_memory) {
        cJSON_Delete(tree);
        return false;
    }
    if (walk.repeated_name) {
        json->remarks[COPROTO_JSON_REPEATED_NAME].message = "a repeated member name";
    }
    json->tree = tree;
    return tree != NULL;
}

static bool is_blank(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (text[i] != ' ' && text[i] != '\t' && text[i] != '\r' && text[i] != '\n') {
            return false;
        }
    }
    return true;
}

bool coproto_json_read(const char *text, size_t length, coproto_json *json) {
    *json = (coproto_json){0};
    if (is_blank(text, length)) {
        json->remarks[COPROTO_JSON_BLANK].message = "a blank line";
        return true;
    }
    unsigned char few[FEW_NUMBERS];
    size_t most_numbers = length / 2 + 1;
    unsigned char *spellings = most_numbers <= FEW_NUMBERS ? few : malloc(most_numbers);
    bool succeeded = spellings != NULL && scan_and_parse(text, length, spellings, json);
    if (spellings != few) {
        free(spellings);
    }
    return succeeded;
}

unsigned coproto_json_spelling(const cJSON *item) {
    return item->type == cJSON_Number ? (unsigned)item->valueint : 0;
}
