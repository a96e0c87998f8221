/* The JSON reader agrees with cJSON's parser wherever that is right, and cJSON can work with its trees. */
#include "targets/target.h"

#include <cjson/cJSON.h>
#include <coproto/json.h>
#include <math.h>
#include <string.h>

static bool is_strict(const coproto_json *json) {
    bool strict = true;
    for (int remark = 0; remark <= COPROTO_JSON_BYTE_ORDER_MARK; remark++) {
        strict &= !coproto_json_has(json, (coproto_json_remark)remark);
    }
    return strict;
}

/* cJSON reads at most 63 characters of a number. */
static bool holds_long_number(const cJSON *item) {
    bool found = false;
    for (; item != NULL && !found; item = item->next) {
        found = (coproto_json_spelling(item) & COPROTO_SPELLED_LONG) != 0 || holds_long_number(item->child);
    }
    return found;
}

/* cJSON cuts a string at a NUL or a bad \u escape, and keeps a stray byte. Unless the text is `portable`, the
 * strings may part where ours has a stand-in or such an escape. */
static void check_same_string(const char *ours, const char *theirs, bool portable) {
    REQUIRE((ours == NULL) == (theirs == NULL));
    if (ours == NULL) {
        return;
    }
    size_t at = 0;
    for (; ours[at] != '\0'; at++) {
        if (!portable && (ours[at] == '\xF4' || strncmp(ours + at, "\\u", 2) == 0)) {
            return;
        }
        REQUIRE(ours[at] == theirs[at]);
    }
    REQUIRE(theirs[at] == '\0');
}

static void check_same_item(const cJSON *ours, const cJSON *theirs, bool portable, int level) {
    REQUIRE(ours->type == theirs->type && ours->valueint == theirs->valueint);
    REQUIRE(ours->valuedouble == theirs->valuedouble);
    REQUIRE(!signbit(ours->valuedouble) == !signbit(theirs->valuedouble));
    check_same_string(ours->string, theirs->string, portable);
    check_same_string(ours->valuestring, theirs->valuestring, portable);
    const cJSON *our_child = ours->child, *last = NULL;
    const cJSON *their_child = level <= COPROTO_JSON_KEPT_DEPTH ? theirs->child : NULL;
    for (; our_child != NULL && their_child != NULL; their_child = their_child->next) {
        REQUIRE(last == NULL || our_child->prev == last);
        check_same_item(our_child, their_child, portable, level + 1);
        last = our_child;
        our_child = our_child->next;
    }
    REQUIRE(our_child == NULL && their_child == NULL && (last == NULL || ours->child->prev == last));
}

/* NULL unless cJSON takes the whole text. To cJSON, every control character is white space. */
static cJSON *parse_with_cjson(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    REQUIRE(text != NULL);
    memcpy(text, data, size);
    const char *end = NULL;
    cJSON *tree = cJSON_ParseWithLengthOpts(text, size + 1, &end, false);
    for (; tree != NULL && end < text + size; end++) {
        if ((unsigned char)*end > ' ') {
            cJSON_Delete(tree);
            tree = NULL;
        }
    }
    free(text);
    return tree;
}

/* Whatever the text was, cJSON copies the tree and prints it as strict JSON. */
static void check_printing(const cJSON *tree) {
    cJSON *copy = cJSON_Duplicate(tree, true);
    REQUIRE(copy != NULL);
    check_same_item(tree, copy, true, 1);
    char *printed = cJSON_PrintUnformatted(tree);
    coproto_json again;
    REQUIRE(printed != NULL && coproto_json_read(printed, strlen(printed), &again) && is_strict(&again));
    cJSON_Delete(again.tree);
    cJSON_free(printed);
    cJSON_Delete(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    coproto_json ours;
    REQUIRE(coproto_json_read((const char *)data, size, &ours));
    bool portable = is_strict(&ours) && !coproto_json_has(&ours, COPROTO_JSON_UNPORTABLE);
    cJSON *theirs = parse_with_cjson(data, size);
    if (theirs != NULL) {
        REQUIRE(ours.tree != NULL);
        check_same_item(ours.tree, theirs, portable, 1);
    } else {
        REQUIRE(!portable || holds_long_number(ours.tree));
    }
    if (ours.tree != NULL) {
        check_printing(ours.tree);
    }
    cJSON_Delete(theirs);
    cJSON_Delete(ours.tree);
    return 0;
}
