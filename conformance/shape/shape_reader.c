/* Reads a JSON Schema, and refuses every keyword that it would not honour. */
#include "shape/shape.h"

#include <math.h>
#include <string.h>

enum { MOST_SHAPES = 1000, MOST_DEPTH = 16, MOST_PATTERN_STEPS = 20000 };

typedef struct {
    const cJSON *root;
    shape_mistake *mistake;
    unsigned count, depth;
    size_t pattern_steps;
} reader;

PRINTF_LIKE(3, 4) static bool refuse_at(reader *self, const cJSON *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    self->mistake->at = at;
    text_vprintf(&self->mistake->cause, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_named(const cJSON *item, const char *name) {
    return strcmp(item->string, name) == 0;
}

/* `schema` may be NULL, for one that any value fits. The shape is stored even if it is unfinished. */
static bool read_into(reader *self, const cJSON *schema, shape **stored);

static bool read_type_name(reader *self, const cJSON *item, shape *made) {
    static const struct {
        const char *name;
        unsigned kinds;
    } TYPES[] = {{"string", KIND_STRING},   {"integer", KIND_INTEGER}, {"number", KIND_NUMBER},
                 {"boolean", KIND_BOOLEAN}, {"array", KIND_LIST},      {"object", KIND_OBJECT},
                 {"null", KIND_NULL}};
    for (size_t i = 0; cJSON_IsString(item) && i < COUNT_OF(TYPES); i++) {
        if (strcmp(item->valuestring, TYPES[i].name) == 0) {
            made->kinds |= TYPES[i].kinds;
            return true;
        }
    }
    return refuse_at(
        self, item,
        "`type` takes string, integer, number, boolean, array, object or null, or a list of those");
}

static bool read_type(reader *self, const cJSON *keyword, shape *made) {
    made->kinds = 0;
    if (!cJSON_IsArray(keyword) || keyword->child == NULL) {
        return read_type_name(self, keyword, made);
    }
    bool read = true;
    for (const cJSON *item = keyword->child; read && item != NULL; item = item->next) {
        read = read_type_name(self, item, made);
    }
    return read;
}

static bool read_constant(reader *self, const cJSON *keyword, shape *made) {
    made->constant = keyword;
    return (!cJSON_IsArray(keyword) && !cJSON_IsObject(keyword) && isfinite(keyword->valuedouble)) ||
           refuse_at(self, keyword, "`const` takes a string, a finite number, true, false or null");
}

static bool read_pattern(reader *self, const cJSON *keyword, shape *made) {
    const char *problem =
        cJSON_IsString(keyword) ? regex_read(&made->pattern, keyword->valuestring) : "it is no string";
    self->pattern_steps += made->pattern.steps.count;
    problem = problem == NULL && self->pattern_steps > MOST_PATTERN_STEPS
                  ? "together, the schema's patterns are too large"
                  : problem;
    return problem == NULL || refuse_at(self, keyword, "cannot use this `pattern`: %s", problem);
}

static shape_member *member_named(shape *made, const char *name) {
    for (size_t i = 0; i < made->members.count; i++) {
        if (strcmp(made->members.items[i].name, name) == 0) {
            return &made->members.items[i];
        }
    }
    return NULL;
}

static bool add_member(reader *self, shape_member added, const cJSON *schema, shape *made) {
    LIST_ADD(made->members, added);
    return read_into(self, schema, &made->members.items[made->members.count - 1].value);
}

static bool read_properties(reader *self, const cJSON *keyword, shape *made) {
    bool read = cJSON_IsObject(keyword) || refuse_at(self, keyword, "`properties` takes an object");
    for (const cJSON *item = keyword->child; read && item != NULL; item = item->next) {
        read = add_member(self, (shape_member){.name = item->string, .source = item}, item, made);
    }
    return read;
}

static bool read_required(reader *self, const cJSON *keyword, shape *made) {
    if (!cJSON_IsArray(keyword)) {
        return refuse_at(self, keyword, "`required` takes a list of names");
    }
    for (const cJSON *item = keyword->child; item != NULL; item = item->next) {
        if (!cJSON_IsString(item)) {
            return refuse_at(self, item, "`required` takes a list of names");
        }
        if (member_named(made, item->valuestring) == NULL &&
            !add_member(self, (shape_member){.name = item->valuestring, .source = item}, NULL, made)) {
            return false;
        }
        member_named(made, item->valuestring)->is_required = true;
    }
    return true;
}

static bool add_to_list(reader *self, const cJSON *schema, shape_list *list) {
    LIST_ADD(*list, NULL);
    return read_into(self, schema, &list->items[list->count - 1]);
}

static bool read_list(reader *self, const cJSON *keyword, shape *made) {
    bool read = (cJSON_IsArray(keyword) && keyword->child != NULL) ||
                refuse_at(self, keyword, "`%s` takes a list of one or more schemas", keyword->string);
    for (const cJSON *item = keyword->child; read && item != NULL; item = item->next) {
        read = add_to_list(self, item, is_named(keyword, "anyOf") ? &made->any_of : &made->all_of);
    }
    return read;
}

static bool read_items(reader *self, const cJSON *keyword, shape *made) {
    return read_into(self, keyword, &made->items);
}

static bool read_definitions(reader *self, const cJSON *keyword, shape *made) {
    (void)made;
    bool read = cJSON_IsObject(keyword) || refuse_at(self, keyword, "`definitions` takes an object");
    for (const cJSON *item = keyword->child; read && item != NULL; item = item->next) {
        shape *checked = NULL;
        read = read_into(self, item, &checked);
        shape_free(checked);
    }
    return read;
}

static bool read_reference(reader *self, const cJSON *keyword, shape *made) {
    static const char PREFIX[] = "#/definitions/";
    const cJSON *definitions = cJSON_GetObjectItemCaseSensitive(self->root, "definitions");
    bool is_local = cJSON_IsString(keyword) && strncmp(keyword->valuestring, PREFIX, strlen(PREFIX)) == 0;
    const cJSON *named =
        is_local && cJSON_IsObject(definitions)
            ? cJSON_GetObjectItemCaseSensitive(definitions, keyword->valuestring + strlen(PREFIX))
            : NULL;
    return named != NULL ? add_to_list(self, named, &made->all_of)
                         : refuse_at(self, keyword,
                                     "`$ref` takes %sNAME, for one of this schema's `definitions`", PREFIX);
}

static bool read_bound(reader *self, const cJSON *keyword, double *bound) {
    *bound = keyword->valuedouble;
    return (cJSON_IsNumber(keyword) && isfinite(*bound)) ||
           refuse_at(self, keyword, "`%s` takes a finite number", keyword->string);
}

static bool read_count(reader *self, const cJSON *keyword, double *count) {
    *count = keyword->valuedouble;
    return (cJSON_IsNumber(keyword) && isfinite(*count) && *count >= 0 && *count == floor(*count)) ||
           refuse_at(self, keyword, "`%s` takes a whole number, from 0 up", keyword->string);
}

static bool read_keyword(reader *self, const cJSON *keyword, shape *made) {
    /* A keyword with no reader says nothing of values, or is read after the others. */
    const struct {
        const char *name;
        bool (*read)(reader *self, const cJSON *keyword, shape *made);
        double *bound, *count;
    } keywords[] = {
        {"type", .read = read_type},
        {"const", .read = read_constant},
        {"minimum", .bound = &made->inclusive.least},
        {"maximum", .bound = &made->inclusive.most},
        {"exclusiveMinimum", .bound = &made->exclusive.least},
        {"exclusiveMaximum", .bound = &made->exclusive.most},
        {"minLength", .count = &made->length.least},
        {"maxLength", .count = &made->length.most},
        {"pattern", .read = read_pattern},
        {"minItems", .count = &made->item_count.least},
        {"maxItems", .count = &made->item_count.most},
        {"items", .read = read_items},
        {"properties", .read = read_properties},
        {.name = "required"},
        {"anyOf", .read = read_list},
        {"allOf", .read = read_list},
        {.name = "if"},
        {.name = "then"},
        {.name = "else"},
        {"definitions", .read = read_definitions},
        {"$ref", .read = read_reference},
        {.name = "$schema"},
        {.name = "title"},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (is_named(keyword, keywords[i].name)) {
            return keywords[i].bound != NULL ? read_bound(self, keyword, keywords[i].bound)
                   : keywords[i].count != NULL
                       ? read_count(self, keyword, keywords[i].count)
                       : keywords[i].read == NULL || keywords[i].read(self, keyword, made);
        }
    }
    refuse_at(self, keyword, "the keyword `%.60s` is not supported%s; there are", keyword->string,
              strcmp(keyword->string, "enum") == 0 ? ", so give each value as a `const` in an `anyOf`" : "");
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        text_printf(&self->mistake->cause, " %s", keywords[i].name);
    }
    return false;
}

static bool read_condition(reader *self, const cJSON *schema, shape *made) {
    const cJSON *condition = cJSON_GetObjectItemCaseSensitive(schema, "if");
    const cJSON *if_met = cJSON_GetObjectItemCaseSensitive(schema, "then");
    const cJSON *if_unmet = cJSON_GetObjectItemCaseSensitive(schema, "else");
    if (condition == NULL) {
        return (if_met == NULL && if_unmet == NULL) ||
               refuse_at(self, if_met != NULL ? if_met : if_unmet, "`then` and `else` need an `if`");
    }
    return read_into(self, condition, &made->condition) && read_into(self, if_met, &made->if_met) &&
           read_into(self, if_unmet, &made->if_unmet);
}

static bool read_keywords(reader *self, const cJSON *schema, shape *made) {
    const cJSON *reference = cJSON_GetObjectItemCaseSensitive(schema, "$ref");
    for (const cJSON *keyword = schema->child; keyword != NULL; keyword = keyword->next) {
        if (!read_keyword(self, keyword, made)) {
            return false;
        }
        if (reference != NULL && keyword->string[0] != '$' && !is_named(keyword, "definitions") &&
            !is_named(keyword, "title")) {
            return refuse_at(self, keyword,
                             "draft 7 ignores `%s` beside `$ref`; put the `$ref` in an `allOf`",
                             keyword->string);
        }
    }
    const cJSON *required = cJSON_GetObjectItemCaseSensitive(schema, "required");
    return (required == NULL || read_required(self, required, made)) && read_condition(self, schema, made);
}

static void add_parts(shape *whole, shape *const *inner, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; inner[i] != NULL && k < inner[i]->parts.count; k++) {
            LIST_ADD(whole->parts, inner[i]->parts.items[k]);
        }
    }
}

static bool read_into(reader *self, const cJSON *schema, shape **stored) {
    const bounds none = {-INFINITY, INFINITY};
    shape *made = *stored = memory_new(sizeof *made);
    *made = (shape){.kinds = cJSON_IsFalse(schema) ? 0 : KIND_ANY,
                    .inclusive = none,
                    .exclusive = none,
                    .length = none,
                    .item_count = none};
    LIST_ADD(made->parts, made);
    if (++self->count > MOST_SHAPES || self->depth == MOST_DEPTH) {
        return refuse_at(self, schema != NULL ? schema : self->root,
                         "with each `$ref` written out, a schema can have %d parts, nested %d deep",
                         MOST_SHAPES, MOST_DEPTH);
    }
    if (!cJSON_IsObject(schema)) {
        return schema == NULL || cJSON_IsBool(schema) ||
               refuse_at(self, schema, "a schema is an object, or true or false");
    }
    self->depth++;
    bool read = read_keywords(self, schema, made);
    self->depth--;
    add_parts(made, made->all_of.items, made->all_of.count);
    add_parts(made, made->any_of.items, made->any_of.count);
    add_parts(made, (shape *[]){made->if_met, made->if_unmet}, 2);
    return read;
}

shape *shape_read(const cJSON *schema, shape_mistake *mistake) {
    shape *made = NULL;
    if (!read_into(&(reader){.root = schema, .mistake = mistake}, schema, &made)) {
        shape_free(made);
        return NULL;
    }
    return made;
}
