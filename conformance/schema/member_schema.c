#include "schema/member_schema.h"

#include "schema/building.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>

/* The ASCII part of what reference/wire/form_id.c reads loosely. */
#define FILLER "[\\t-\\r\\x1c-\\x20_]*"
#define HEX_PREFIX "(0" FILLER "[xX]" FILLER ")?"
#define LOOSE_POSITIVE "(\\+" FILLER ")?" HEX_PREFIX "(0" FILLER ")*([0-9A-Fa-f]" FILLER "){1,8}"
#define LOOSE_MINUS_ZERO "-" FILLER HEX_PREFIX "(0" FILLER ")+"

typedef struct {
    const coproto_check *check;
    criteria held_to;
    bool is_clients;
} member;

static bool passes(const member *about, coproto_ruling ruling) {
    return (ruling.effects & COPROTO_REPORTED) == 0 || !criteria_fail_on(about->held_to, ruling.rule);
}

static bool form_passes(const member *about, coproto_form form) {
    bool breaks_cln_1 =
        about->is_clients && about->held_to.strict && coproto_check_is_mistyped(about->check, form);
    return passes(about, about->check->forms[form]) && !breaks_cln_1;
}

static bool value_passes(const member *about, double value) {
    return about->check->zones == NULL || passes(about, coproto_check_zone(about->check, value)->ruling);
}

static bool number_passes(const member *about, double value) {
    if (about->check->kind != COPROTO_KIND_FORM_ID) {
        return value_passes(about, value);
    }
    if (value < 0 || value > UINT32_MAX) {
        return form_passes(about, COPROTO_FORM_WIDE_NUMBER);
    }
    return form_passes(about, COPROTO_FORM_LOOSE) && value_passes(about, value);
}

static double nearer_bound(double after, double bound, double other) {
    return other > after && other < bound ? other : bound;
}

/* The least value above `after` at which number_passes may change, or infinity. */
static double next_bound(const member *about, double after) {
    double bound = nearer_bound(after, nearer_bound(after, INFINITY, 0), UINT32_MAX);
    for (const coproto_zone *zone = about->check->zones; zone != NULL; zone++) {
        bound = nearer_bound(after, nearer_bound(after, bound, zone->least), zone->most);
        if (isinf(zone->least) && isinf(zone->most)) {
            break;
        }
    }
    return bound;
}

/* A list with a schema for each run of numbers that pass. */
static cJSON *passing_ranges(const member *about) {
    cJSON *ranges = cJSON_CreateArray();
    cJSON *open = number_passes(about, -INFINITY) ? append(ranges, cJSON_CreateObject()) : NULL;
    double bound = -INFINITY;
    while (isfinite(bound = next_bound(about, bound))) {
        /* First the bound itself, then the numbers just above it. */
        for (int above = 0; above <= 1; above++) {
            bool passing = number_passes(about, above ? nextafter(bound, INFINITY) : bound);
            if (passing && open == NULL) {
                open = append(ranges, cJSON_CreateObject());
                put(open, above ? "exclusiveMinimum" : "minimum", cJSON_CreateNumber(bound));
            } else if (!passing && open != NULL) {
                put(open, above ? "maximum" : "exclusiveMaximum", cJSON_CreateNumber(bound));
                open = NULL;
            }
        }
    }
    return ranges;
}

/* Returns whether any number passes. */
static bool limit_numbers(cJSON *schema, const member *about) {
    cJSON *ranges = passing_ranges(about);
    int count = cJSON_GetArraySize(ranges);
    if (count > 1) {
        put(schema, "anyOf", ranges);
        return true;
    }
    for (const cJSON *bound = count == 1 ? ranges->child->child : NULL; bound != NULL; bound = bound->next) {
        put(schema, bound->string, cJSON_CreateNumber(bound->valuedouble));
    }
    cJSON_Delete(ranges);
    return count == 1;
}

/* The zones bound a list's entries, or a string's bytes. The lengths that pass must lie in one run. */
static void limit_length(cJSON *schema, const member *about, const char *least_keyword,
                         const char *most_keyword) {
    double least = 0;
    while (isfinite(least) && !value_passes(about, least)) {
        least = value_passes(about, least + 1) ? least + 1 : next_bound(about, least);
    }
    double most = least;
    while (isfinite(most) && value_passes(about, most + 1)) {
        most = next_bound(about, most);
    }
    if (least > 0) {
        put(schema, least_keyword, cJSON_CreateNumber(least));
    }
    if (isfinite(most)) {
        put(schema, most_keyword, cJSON_CreateNumber(most));
    }
}

/* A check that passes one of these spellings passes the later ones too. NULL stands for any string. */
static const char *widest_spelling(const member *about) {
    static const struct {
        coproto_form form;
        const char *pattern;
    } SPELLINGS[] = {
        {COPROTO_FORM_NOT_HEX, NULL},
        {COPROTO_FORM_LOOSE, FILLER "(" LOOSE_POSITIVE "|" LOOSE_MINUS_ZERO ")"},
        {COPROTO_FORM_SHORT, "[0-9A-Fa-f]{1,8}"},
        {COPROTO_FORM_LOWER_CASE, "[0-9A-Fa-f]{8}"},
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        if (form_passes(about, SPELLINGS[i].form)) {
            return SPELLINGS[i].pattern;
        }
    }
    return "[0-9A-F]{8}";
}

static void limit_form_id_strings(cJSON *schema, const member *about) {
    const char *spelling = widest_spelling(about);
    if (spelling != NULL) {
        char *pattern = string_printf(form_passes(about, COPROTO_FORM_EMPTY) ? "^(%s)?$" : "^%s$", spelling);
        put_string(schema, "pattern", pattern);
        free(pattern);
    }
    if (!value_passes(about, 0)) {
        cJSON *not_zero = append(put(schema, "allOf", cJSON_CreateArray()), cJSON_CreateObject());
        put_string(not_zero, "pattern", "[1-9A-Fa-f]");
    }
}

static void limit_types(cJSON *schema, const member *about, bool some_number_passes) {
    coproto_kind kind = about->check->kind;
    bool any_kind = form_passes(about, COPROTO_FORM_WRONG_KIND);
    const struct {
        const char *name;
        bool passes;
    } types[] = {
        {"string", any_kind || kind == COPROTO_KIND_STRING || kind == COPROTO_KIND_FORM_ID},
        {kind == COPROTO_KIND_INTEGER && !any_kind ? "integer" : "number", some_number_passes},
        {"boolean", any_kind || kind == COPROTO_KIND_BOOLEAN},
        {"array", any_kind || kind == COPROTO_KIND_ENTRIES},
        {"object", any_kind},
        {"null", form_passes(about, COPROTO_FORM_NULL)},
    };
    const char *names[COUNT_OF(types)];
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].passes) {
            names[count++] = types[i].name;
        }
    }
    if (count < (int)COUNT_OF(types)) {
        put(schema, "type", count == 1 ? cJSON_CreateString(*names) : cJSON_CreateStringArray(names, count));
    }
}

static void limit_tree(cJSON *schema, const member *about) {
    if (!form_passes(about, COPROTO_FORM_WRONG_KIND)) {
        append(put(schema, "allOf", cJSON_CreateArray()), cJSON_Parse(about->check->tree->schema));
    }
}

void member_schema_fill(cJSON *schema, const coproto_check *check, bool is_clients, criteria held_to) {
    const member about = {check, held_to, is_clients};
    if (check->kind == COPROTO_KIND_TREE) {
        limit_tree(schema, &about);
        return;
    }
    bool numeric = check->kind == COPROTO_KIND_NUMBER || check->kind == COPROTO_KIND_INTEGER ||
                   check->kind == COPROTO_KIND_FORM_ID;
    limit_types(schema, &about,
                numeric ? limit_numbers(schema, &about) : form_passes(&about, COPROTO_FORM_WRONG_KIND));
    if (check->kind == COPROTO_KIND_FORM_ID) {
        limit_form_id_strings(schema, &about);
    } else if (check->kind == COPROTO_KIND_ENTRIES) {
        limit_length(schema, &about, "minItems", "maxItems");
    } else if (check->kind == COPROTO_KIND_STRING) {
        limit_length(schema, &about, "minLength", "maxLength");
    }
}

bool member_is_required(const coproto_check *check, criteria held_to) {
    return !form_passes(&(member){.check = check, .held_to = held_to}, COPROTO_FORM_MISSING);
}
