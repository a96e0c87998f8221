#include "mutator/values.h"

#include "support/memory.h"

#include <math.h>

enum { LONGEST_STRING = 8192 };

const coproto_check *values_check_of(const coproto_field *field) {
    return field->from_client != NULL ? field->from_client : field->from_relay;
}

void values_add_anything(text *out, random_source *source) {
    static const char *const VALUES[] = {
        "null",         "true",
        "false",        "0",
        "-0",           "1",
        "-1",           "1.5",
        "3.0",          "3e0",
        "1e999",        "-1e999",
        "1e-999",       "NaN",
        "Infinity",     "-Infinity",
        "01",           "1.",
        ".5",           "+1",
        "4294967296",   "2147483648",
        "\"\"",         "\"1\"",
        "\"NaN\"",      "\"\\u0000\"",
        "\"\\ud800\"",  "\"\\ud83d\\ude00\"",
        "\"\xff\"",     "\"\t\"",
        "\"\xc3\xa9\"", "[]",
        "[1]",          "[1,]",
        "{}",           "{\"a\":1,\"a\":2}",
        "/**/1",        "1.00000000000000000000000000000000000000000000000000000000000000001"};
    if (!random_one_in(source, 16)) {
        text_add_string(out, RANDOM_OF(source, VALUES));
        return;
    }
    static const size_t DEPTHS[] = {30, 31, 32, 130};
    size_t depth = RANDOM_OF(source, DEPTHS);
    for (size_t i = 0; i < 2 * depth; i++) {
        text_add_string(out, i < depth ? "[" : "]");
    }
}

static double near_bound(const coproto_zone *zones, random_source *source) {
    static const double STEPS[] = {0, 0, 1, -1, 0.001, -0.001, 1e-9};
    size_t count = 1;
    while (isfinite(zones[count - 1].least) || isfinite(zones[count - 1].most)) {
        count++;
    }
    const coproto_zone *zone = &zones[random_below(source, count)];
    double bound = random_one_in(source, 2) ? zone->least : zone->most;
    return isfinite(bound) ? bound + RANDOM_OF(source, STEPS) : copysign(1e38, bound);
}

/* `length` counts the bytes that it decodes to. */
static void add_string(text *out, double length, random_source *source) {
    static const struct {
        const char *written;
        size_t bytes;
    } PIECES[] = {{"a", 1}, {"Z", 1}, {" ", 1}, {"\\\"", 1}, {"\\n", 1}, {"\xc3\xa9", 2}, {"\\u65e5", 3}};
    text_add_string(out, "\"");
    for (size_t left = (size_t)fmax(0, fmin(length, LONGEST_STRING)); left > 0;) {
        size_t piece = random_below(source, COUNT_OF(PIECES));
        if (PIECES[piece].bytes <= left) {
            text_add_string(out, PIECES[piece].written);
            left -= PIECES[piece].bytes;
        }
    }
    text_add_string(out, "\"");
}

/* A number, or a string of that length. */
static void add_measure(text *out, coproto_kind kind, double measure, random_source *source) {
    if (kind == COPROTO_KIND_STRING) {
        add_string(out, measure, source);
    } else {
        text_printf(out, "%.17g", measure);
    }
}

const coproto_descriptor *values_any_type(random_source *source) {
    size_t count = COPROTO_KNOWN_TYPES;
    COPROTO_FOR_EACH_TYPE(type) {
        count += coproto_describe(type)->is_of_extension;
    }
    size_t drawn = random_below(source, count);
    return coproto_describe((coproto_type)(drawn < COPROTO_KNOWN_TYPES
                                               ? drawn
                                               : drawn - COPROTO_KNOWN_TYPES + COPROTO_FIRST_DECLARED_TYPE));
}

static void add_sample(text *out, const coproto_tree *tree, random_source *source) {
    size_t count = 1;
    while (tree->samples[count] != NULL) {
        count++;
    }
    text_add_string(out, tree->samples[random_below(source, count)]);
}

static void add_entries(text *out, size_t count, random_source *source) {
    text_add_string(out, "[");
    for (size_t i = 0; i < count; i++) {
        text_add_string(out, i > 0 ? "," : "");
        values_add_object(out, coproto_describe(COPROTO_NPC_STATE)->entries, source);
    }
    text_add_string(out, "]");
}

static void add_odd_value(text *out, const coproto_check *check, random_source *source) {
    static const char *const FORM_IDS[] = {
        "3C",  "0000003c", "0",   "00000000", "FFFFFFFF", "100000000", "00000003C",    "0x3C",
        "+3C", "-3C",      " 3C", "3_C",      "3G",       "",          "\xef\xbc\x93", "0000003C\\n"};
    static const size_t COUNTS[] = {0, 8, 9, 64, 65};
    if (check->kind == COPROTO_KIND_FORM_ID && !random_one_in(source, 4)) {
        text_printf(out, "\"%s\"", RANDOM_OF(source, FORM_IDS));
    } else if (check->kind == COPROTO_KIND_ENTRIES && random_one_in(source, 2)) {
        add_entries(out, RANDOM_OF(source, COUNTS), source);
    } else if (check->zones != NULL && random_one_in(source, 2)) {
        add_measure(out, check->kind, near_bound(check->zones, source), source);
    } else {
        values_add_anything(out, source);
    }
}

/* The first zone is the one that every relay must accept. */
static double nearest_accepted(const coproto_check *check, double value) {
    return check->zones != NULL ? fmax(check->zones->least, fmin(value, check->zones->most)) : value;
}

/* Few values, so that packets often share a cell, a target or a sequence, or lie at the interest radius. */
void values_add_valid(text *out, const coproto_field *field, random_source *source) {
    static const char *const PLACES[] = {"0", "0", "8192", "8193", "-8192", "0.5"};
    static const char *const FORM_IDS[] = {"\"0000003C\"", "\"000000A1\"", "\"000000A2\""};
    const coproto_check *check = values_check_of(field);
    if (field->member == COPROTO_X || field->member == COPROTO_Y) {
        text_add_string(out, RANDOM_OF(source, PLACES));
    } else if (check->kind == COPROTO_KIND_ENTRIES) {
        add_entries(out, 1 + random_below(source, 2), source);
    } else if (check->kind == COPROTO_KIND_FORM_ID) {
        text_add_string(out, RANDOM_OF(source, FORM_IDS));
    } else if (check->kind == COPROTO_KIND_TREE) {
        add_sample(out, check->tree, source);
    } else if (check->kind == COPROTO_KIND_BOOLEAN) {
        text_add_string(out, random_one_in(source, 2) ? "true" : "false");
    } else {
        add_measure(out, check->kind, nearest_accepted(check, 1 + (double)random_below(source, 6)), source);
    }
}

void values_add_member(text *out, const coproto_field *field, bool odd, random_source *source) {
    text_printf(out, "\"%s\":", coproto_field_name(field));
    if (odd) {
        add_odd_value(out, values_check_of(field), source);
    } else {
        values_add_valid(out, field, source);
    }
}

void values_add_object(text *out, const coproto_descriptor *descriptor, random_source *source) {
    bool is_first = descriptor->is_entry;
    if (is_first) {
        text_add_string(out, "{");
    } else {
        text_printf(out, "{\"type\":\"%s\"", descriptor->name);
    }
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        if (coproto_check_is_required(values_check_of(field)) || random_one_in(source, 3)) {
            text_add_string(out, is_first ? "" : ",");
            values_add_member(out, field, false, source);
            is_first = false;
        }
    }
    text_add_string(out, "}");
}
