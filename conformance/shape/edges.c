#include "shape/edges.h"

#include "shape/code_points.h"
#include "shape/examples.h"

#include <coproto/json.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIES = 20, SAME_IN_ANY_FLOAT = 1 << 16 };

typedef struct {
    const shape *wanted;
    random_source *source;
    edge_list found;
} search;

/* Takes both strings. Names and values are each listed once. */
static void add(search *self, char *name, char *value) {
    for (size_t i = 0; i < self->found.count; i++) {
        const edge *known = &self->found.items[i];
        if (strcmp(known->name, name) == 0 ||
            (value != NULL && known->value != NULL && strcmp(known->value, value) == 0)) {
            free(name);
            free(value);
            return;
        }
    }
    LIST_ADD(self->found, (edge){name, value});
}

static void add_copy(search *self, const char *name, const char *value) {
    add(self, string_printf("%s", name), string_printf("%s", value));
}

static cJSON *tree_of(const char *value) {
    coproto_json json;
    memory_require(coproto_json_read(value, strlen(value), &json));
    return json.tree;
}

/* Besides the plainest value of each kind, those that a lenient parser would take for the usual one. */
static void add_kinds(search *self, const char *usual) {
    static const char *const PLAINEST[][2] = {
        {"null", "null"}, {"true", "true"},         {"false", "false"},   {"value-0", "0"},
        {"value-1", "1"}, {"empty-string", "\"\""}, {"empty-list", "[]"}, {"empty-object", "{}"}};
    for (size_t i = 0; i < COUNT_OF(PLAINEST); i++) {
        add_copy(self, PLAINEST[i][0], PLAINEST[i][1]);
    }
    add(self, string_printf("in-a-list"), string_printf("[%s]", usual));
    if (strchr(usual, '"') == NULL) {
        add(self, string_printf("in-quotes"), string_printf("\"%s\"", usual));
    } else {
        add_copy(self, "letter", "\"a\"");
    }
}

static void add_number(search *self, double number) {
    text value = {0};
    if (isfinite(number)) {
        example_add_number(&value, number);
        add(self, string_printf("value-%s", value.bytes), value.bytes);
    }
}

/* The steps are small, but large enough for a 32-bit float to show them. */
static void add_around(search *self, double bound) {
    bool is_whole = (shape_kinds(self->wanted) & KIND_FRACTION) == 0;
    double step = is_whole ? 1 : exp2(ceil(log2(fmax(fabs(bound), 64) / SAME_IN_ANY_FLOAT)));
    add_number(self, is_whole ? ceil(bound) - step : bound - step);
    add_number(self, bound);
    add_number(self, is_whole ? floor(bound) + step : bound + step);
}

static void add_numbers(search *self, const char *usual) {
    add_number(self, -1);
    add_number(self, floor(strtod(usual, NULL)) + 0.5);
    for (size_t i = 0; i < self->wanted->parts.count; i++) {
        const shape *part = self->wanted->parts.items[i];
        const double edges[] = {part->inclusive.least, part->inclusive.most, part->exclusive.least,
                                part->exclusive.most};
        for (size_t k = 0; k < COUNT_OF(edges); k++) {
            add_around(self, edges[k]);
        }
        /* It comes back into range in a relay that keeps 32 bits of it. */
        add_number(self, isfinite(part->inclusive.most) ? 0x1p32 + floor(strtod(usual, NULL)) : NAN);
    }
}

/* Only one that has the length says something about it, and best of all one that fits. */
static void add_string_of(search *self, double length, uint32_t favourite, const char *suffix) {
    char *best = NULL;
    bool fits = false;
    for (int i = 0; i < TRIES && !fits && length <= EXAMPLE_MOST_LENGTH; i++) {
        char *value = example_string(self->wanted, (size_t)length, favourite, self->source);
        cJSON *tree = tree_of(value);
        bool has_length = (double)code_point_count(tree->valuestring) == length &&
                          (favourite == 0 || strlen(tree->valuestring) > (size_t)length || favourite < 0x80);
        cJSON_Delete(tree);
        fits = has_length && example_fate(self->wanted, value) == COPROTO_MUST_ACCEPT;
        free(has_length ? best : value);
        best = has_length ? value : best;
    }
    if (best != NULL || (favourite == 0 && length > EXAMPLE_MOST_LENGTH)) {
        add(self, string_printf("length-%.0f%s", length, suffix), best);
    }
}

static void add_lengths(search *self, double inside, double outside) {
    if (isfinite(inside) && outside >= 0) {
        for (int side = 0; side < 2; side++) {
            add_string_of(self, side == 0 ? inside : outside, 0, "");
            /* A length counts characters, where a relay may count bytes or UTF-16 units. */
            add_string_of(self, side == 0 ? inside : outside, 0xE9, "-of-2-bytes-each");
            add_string_of(self, side == 0 ? inside : outside, 0x1F600, "-of-4-bytes-each");
        }
    }
}

static void add_changed_string(search *self, const char *name, const char *before, const char *string,
                               int kept, const char *after) {
    text value = {0};
    char *changed = string_printf("%s%.*s%s", before, kept, string, after);
    example_add_string(&value, changed);
    free(changed);
    add(self, string_printf("%s", name), value.bytes);
}

static void add_near_misses(search *self, const char *usual) {
    cJSON *tree = tree_of(usual);
    char *string = cJSON_GetStringValue(tree);
    if (string != NULL && *string != '\0') {
        int length = (int)strlen(string);
        int last = length - 1;
        while ((string[last] & 0xC0) == 0x80) {
            last--;
        }
        add_changed_string(self, "mark-before", "!", string, length, "");
        add_changed_string(self, "mark-after", "", string, length, "!");
        add_changed_string(self, "mark-for-last", "", string, last, "!");
        add_changed_string(self, "last-left-out", "", string, last, "");
        add_changed_string(self, "last-twice", "", string, length, string + last);
        for (char *at = string; *at != '\0'; at++) {
            *at = (char)(isupper((unsigned char)*at) ? tolower(*at) : toupper((unsigned char)*at));
        }
        add_changed_string(self, "other-case", "", string, length, "");
    }
    cJSON_Delete(tree);
}

static void add_strings(search *self, const char *usual) {
    bool is_choosy = false;
    for (size_t i = 0; i < self->wanted->parts.count; i++) {
        const shape *part = self->wanted->parts.items[i];
        add_lengths(self, part->length.least, part->length.least - 1);
        add_lengths(self, part->length.most, part->length.most + 1);
        is_choosy |= part->pattern.steps.count > 0 || part->constant != NULL;
    }
    if (is_choosy) {
        add_near_misses(self, usual);
        return;
    }
    add_copy(self, "escapes", "\"\\\"a\\\\\\n\\t\\u0001\"");
    add_copy(self, "outer-spaces", "\" a  b \"");
    add_copy(self, "markup", "\"<b>&%s\"");
    add_copy(self, "not-ascii", "\"Z\xc3\xab\\u65e5\\ud83d\\ude00\"");
}

static edge_list edges_of(const shape *wanted, const char *usual, random_source *source);

/* The list or object with one child changed, or with NULL, left out. */
static char *with_change(const cJSON *parent, const cJSON *changed, const char *value) {
    text out = {0};
    for (const cJSON *child = parent->child; child != NULL; child = child->next) {
        if (child == changed && value == NULL) {
            continue;
        }
        text_add_string(&out, out.length > 0 ? "," : "");
        if (cJSON_IsObject(parent)) {
            example_add_string(&out, child->string);
            text_add_string(&out, ":");
        }
        if (child == changed) {
            text_add_string(&out, value);
        } else {
            example_add_tree(&out, child);
        }
    }
    char *whole = string_printf(cJSON_IsObject(parent) ? "{%s}" : "[%s]", text_string(&out));
    text_free(&out);
    return whole;
}

static void add_of_child(search *self, const cJSON *parent, const cJSON *child, const shape *wanted) {
    text usual = {0};
    example_add_tree(&usual, child);
    edge_list inner = edges_of(wanted, usual.bytes, self->source);
    for (size_t i = 0; i < inner.count; i++) {
        const edge *each = &inner.items[i];
        add(self, string_printf("%s/%s", child->string != NULL ? child->string : "last-item", each->name),
            each->value != NULL ? with_change(parent, child, each->value) : NULL);
    }
    edges_free(&inner);
    text_free(&usual);
}

static void add_item_count(search *self, double count) {
    if (isfinite(count) && count >= 0) {
        add(self, string_printf("items-%.0f", count),
            count <= EXAMPLE_MOST_LENGTH ? example_list(self->wanted, (size_t)count, self->source) : NULL);
    }
}

static void add_inner(search *self, const char *usual) {
    cJSON *tree = tree_of(usual);
    for (const cJSON *child = tree->child; child != NULL; child = child->next) {
        const shape *own = cJSON_IsObject(tree) ? shape_of_member(self->wanted, child->string)
                                                : shape_of_items(self->wanted);
        if (own != NULL && cJSON_IsObject(tree)) {
            add(self, string_printf("%s/missing", child->string), with_change(tree, child, NULL));
        }
        if (own != NULL && (cJSON_IsObject(tree) || child->next == NULL)) {
            add_of_child(self, tree, child, own);
        }
    }
    cJSON_Delete(tree);
}

static void add_alternatives(search *self) {
    for (size_t i = 0; i < self->wanted->parts.count; i++) {
        const shape_list *any_of = &self->wanted->parts.items[i]->any_of;
        for (size_t k = 0; k < any_of->count; k++) {
            char *value = example_of(any_of->items[k], self->source);
            if (value != NULL) {
                add(self, string_printf("alternative-%zu", self->found.count), value);
            }
        }
    }
}

static edge_list edges_of(const shape *wanted, const char *usual, random_source *source) {
    search self = {.wanted = wanted, .source = source};
    unsigned kinds = shape_kinds(wanted);
    add_alternatives(&self);
    add_kinds(&self, usual);
    if ((kinds & KIND_NUMBER) != 0) {
        add_numbers(&self, usual);
    }
    if ((kinds & KIND_STRING) != 0) {
        add_strings(&self, usual);
    }
    for (size_t i = 0; (kinds & KIND_LIST) != 0 && i < wanted->parts.count; i++) {
        bounds count = wanted->parts.items[i]->item_count;
        add_item_count(&self, count.least - 1);
        add_item_count(&self, count.least);
        add_item_count(&self, count.most);
        add_item_count(&self, count.most + 1);
    }
    add_inner(&self, usual);
    return self.found;
}

edge_list edges_of_object(const shape *wanted, random_source *source) {
    search self = {.wanted = wanted, .source = source};
    char *usual = example_of(wanted, source);
    if (usual != NULL) {
        add_inner(&self, usual);
    }
    free(usual);
    return self.found;
}

void edges_free(edge_list *edges) {
    for (size_t i = 0; i < edges->count; i++) {
        free(edges->items[i].name);
        free(edges->items[i].value);
    }
    free(edges->items);
}
