/* Each value is drawn from one reading of the schema's alternatives, and then put to the whole schema. */
#include "shape/examples.h"

#include <coproto/json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The work is counted in values and characters, so that a vast schema is given up on quickly. */
enum { TRIES = 40, MOST_WORK = 400000, USUAL_SPAN = 9000, USUAL_LENGTH = 8, USUAL_ITEMS = 2 };

typedef struct {
    random_source *source;
    size_t work;
} drawing;

void example_add_string(text *out, const char *string) {
    text_add_string(out, "\"");
    for (; *string != '\0'; string++) {
        if (*string == '"' || *string == '\\') {
            text_printf(out, "\\%c", *string);
        } else if ((unsigned char)*string < ' ' || strchr("$@()'\x7f", *string) != NULL) {
            text_printf(out, "\\u%04x", *string);
        } else {
            text_add(out, string, 1);
        }
    }
    text_add_string(out, "\"");
}

void example_add_number(text *out, double number) {
    char *shorter = string_printf("%.15g", number);
    text_printf(out,
                number == floor(number) && fabs(number) < 1e18 ? "%.0f"
                : strtod(shorter, NULL) == number              ? "%.15g"
                                                               : "%.17g",
                number);
    free(shorter);
}

void example_add_tree(text *out, const cJSON *value) {
    if (cJSON_IsString(value)) {
        example_add_string(out, value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        example_add_number(out, value->valuedouble);
    } else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        text_add_string(out, cJSON_IsArray(value) ? "[" : "{");
        for (const cJSON *child = value->child; child != NULL; child = child->next) {
            text_add_string(out, child != value->child ? "," : "");
            if (cJSON_IsObject(value)) {
                example_add_string(out, child->string);
                text_add_string(out, ":");
            }
            example_add_tree(out, child);
        }
        text_add_string(out, cJSON_IsArray(value) ? "]" : "}");
    } else {
        text_add_string(out, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
    }
}

coproto_fate example_fate(const shape *wanted, const char *value) {
    coproto_json json;
    memory_require(coproto_json_read(value, strlen(value), &json));
    coproto_fate fate = json.tree != NULL ? shape_fit_of(wanted, json.tree, false).fate : COPROTO_MUST_REJECT;
    cJSON_Delete(json.tree);
    return fate;
}

static void narrow(bounds *range, bounds other) {
    *range = (bounds){fmax(range->least, other.least), fmin(range->most, other.most)};
}

/* Makes `all` ask what `part` asks, taking one of each of its alternatives. It borrows from `part`. */
static void merge(shape *all, const shape *part, random_source *source) {
    all->kinds &= part->kinds;
    all->constant = part->constant != NULL ? part->constant : all->constant;
    narrow(&all->inclusive, part->inclusive);
    narrow(&all->exclusive, part->exclusive);
    narrow(&all->length, part->length);
    narrow(&all->item_count, part->item_count);
    all->pattern =
        all->pattern.steps.count == 0 || (part->pattern.steps.count > 0 && random_one_in(source, 2))
            ? part->pattern
            : all->pattern;
    all->items = part->items != NULL ? part->items : all->items;
    for (size_t i = 0; i < part->members.count; i++) {
        LIST_ADD(all->members, part->members.items[i]);
    }
    for (size_t i = 0; i < part->all_of.count; i++) {
        merge(all, part->all_of.items[i], source);
    }
    if (part->any_of.count > 0) {
        merge(all, part->any_of.items[random_below(source, part->any_of.count)], source);
    }
    if (part->condition != NULL && random_one_in(source, 2)) {
        merge(all, part->condition, source);
        merge(all, part->if_met, source);
    } else if (part->condition != NULL) {
        merge(all, part->if_unmet, source);
    }
}

/* `wanted` may be NULL. Free the members' list. */
static shape one_reading(const shape *wanted, random_source *source) {
    const bounds none = {-INFINITY, INFINITY};
    shape all = {.kinds = KIND_ANY, .inclusive = none, .exclusive = none, .length = none, .item_count = none};
    if (wanted != NULL) {
        merge(&all, wanted, source);
    }
    return all;
}

/* Small and positive where the bounds allow, so that it fits whatever type a relay keeps it in. */
static double draw_number(const shape *all, random_source *source) {
    bounds range = all->inclusive;
    narrow(&range, all->exclusive);
    double start = range.most > 1 ? fmax(range.least, 1) : fmax(range.least, range.most - USUAL_SPAN);
    start = start == range.most && range.least < start ? fmax(range.least, 0) : start;
    double span = fmin(range.most - start, USUAL_SPAN);
    if ((all->kinds & KIND_FRACTION) == 0) {
        return ceil(start) + (double)random_below(source, (size_t)fmax(span, 0) + 1);
    }
    double share = (double)random_below(source, 1024) / 1024;
    return start + (span >= 256 ? floor(4 * span * share) / 4 : span * share);
}

static size_t draw_length(bounds range, size_t usual, random_source *source) {
    double length = fmin(fmax((double)(usual + random_below(source, usual)), range.least), range.most);
    return (size_t)fmin(length, EXAMPLE_MOST_LENGTH);
}

static void add_string(drawing *self, const shape *all, size_t length, uint32_t favourite, text *out) {
    text plain = {0};
    regex_add_example(&all->pattern, length, favourite, self->source, &plain);
    example_add_string(out, text_string(&plain));
    self->work += plain.length;
    text_free(&plain);
}

static bool add_fitting(drawing *self, const shape *wanted, text *out);

static void add_list(drawing *self, const shape *all, size_t count, text *out) {
    text_add_string(out, "[");
    size_t start = out->length;
    for (size_t i = 0; i < count; i++) {
        size_t before = out->length;
        text_add_string(out, before > start ? "," : "");
        if (!add_fitting(self, all->items, out)) {
            out->length = before;
            break;
        }
    }
    text_add_string(out, "]");
}

/* Several parts may speak of one member. */
static void add_member(drawing *self, const shape *all, size_t index, text *out) {
    const char *name = all->members.items[index].name;
    shape together = one_reading(NULL, self->source);
    bool is_first = true;
    for (size_t i = 0; i < all->members.count; i++) {
        if (strcmp(all->members.items[i].name, name) == 0) {
            is_first &= i >= index;
            LIST_ADD(together.all_of, all->members.items[i].value);
        }
    }
    text value = {0};
    if (is_first && add_fitting(self, &together, &value)) {
        text_add_string(out, out->bytes[out->length - 1] != '{' ? "," : "");
        example_add_string(out, name);
        text_printf(out, ":%s", value.bytes);
    }
    text_free(&value);
    free(together.all_of.items);
}

static value_kind draw_kind(const shape *all, random_source *source) {
    unsigned kinds = all->kinds != KIND_NULL ? all->kinds & ~(unsigned)KIND_NULL : KIND_NULL;
    /* Where the schema names no type, its keywords show which one it has in mind. */
    unsigned meant = all->members.count > 0                                            ? KIND_OBJECT
                     : all->items != NULL                                              ? KIND_LIST
                     : isfinite(all->inclusive.least) || isfinite(all->inclusive.most) ? KIND_NUMBER
                                                                                       : KIND_STRING;
    kinds = all->kinds == KIND_ANY ? meant : kinds;
    unsigned kind = KIND_NULL;
    size_t seen = 0;
    for (unsigned each = 1; each < KIND_NULL; each *= 2) {
        kind = (kinds & each) != 0 && random_one_in(source, ++seen) ? each : kind;
    }
    return (value_kind)kind;
}

static void add_drawn(drawing *self, const shape *all, text *out) {
    random_source *source = self->source;
    value_kind kind = draw_kind(all, source);
    if (all->constant != NULL || kind == KIND_NULL) {
        example_add_tree(out, all->constant != NULL ? all->constant : &(cJSON){.type = cJSON_NULL});
    } else if (kind == KIND_STRING) {
        add_string(self, all, draw_length(all->length, USUAL_LENGTH, source), 0, out);
    } else if (kind == KIND_BOOLEAN) {
        text_add_string(out, random_one_in(source, 2) ? "true" : "false");
    } else if (kind == KIND_LIST) {
        add_list(self, all, draw_length(all->item_count, USUAL_ITEMS, source), out);
    } else if (kind == KIND_OBJECT) {
        text_add_string(out, "{");
        for (size_t i = 0; i < all->members.count; i++) {
            add_member(self, all, i, out);
        }
        text_add_string(out, "}");
    } else {
        example_add_number(out, draw_number(all, source));
    }
}

static bool add_fitting(drawing *self, const shape *wanted, text *out) {
    text value = {0};
    bool fits = false;
    for (int i = 0; i < TRIES && !fits && self->work < MOST_WORK; i++) {
        shape all = one_reading(wanted, self->source);
        self->work += 1 + all.members.count;
        text_clear(&value);
        add_drawn(self, &all, &value);
        free(all.members.items);
        fits = wanted == NULL || example_fate(wanted, value.bytes) == COPROTO_MUST_ACCEPT;
    }
    text_add(out, value.bytes, fits ? value.length : 0);
    text_free(&value);
    return fits;
}

char *example_of(const shape *wanted, random_source *source) {
    text value = {0};
    if (!add_fitting(&(drawing){.source = source}, wanted, &value)) {
        text_free(&value);
    }
    return value.bytes;
}

char *example_string(const shape *wanted, size_t length, uint32_t favourite, random_source *source) {
    text value = {0};
    shape all = one_reading(wanted, source);
    add_string(&(drawing){.source = source}, &all, length, favourite, &value);
    free(all.members.items);
    return value.bytes;
}

char *example_list(const shape *wanted, size_t count, random_source *source) {
    text value = {0};
    shape all = one_reading(wanted, source);
    add_list(&(drawing){.source = source}, &all, count, &value);
    free(all.members.items);
    return value.bytes;
}
