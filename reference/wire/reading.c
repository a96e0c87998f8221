#include "reading.h"

#include "coproto/json.h"

#include <math.h>
#include <string.h>

static bool is_whole(double value) {
    return value == floor(value);
}

static reading read_integer(const cJSON *item) {
    if (!is_whole(item->valuedouble)) {
        return unreadable(COPROTO_FORM_WRONG_KIND);
    }
    bool as_float = (coproto_json_spelling(item) & COPROTO_SPELLED_AS_FLOAT) != 0;
    return readable(as_float ? COPROTO_FORM_AS_FLOAT : COPROTO_FORM_PLAIN, item->valuedouble);
}

static reading read_number_as_form_id(double value) {
    if (value < 0 || value > UINT32_MAX) {
        return unreadable(COPROTO_FORM_WIDE_NUMBER);
    }
    return is_whole(value) ? readable(COPROTO_FORM_LOOSE, value) : unreadable(COPROTO_FORM_LOOSE);
}

static reading read_number(const cJSON *item, coproto_kind kind) {
    if (kind == COPROTO_KIND_FORM_ID) {
        return read_number_as_form_id(item->valuedouble);
    }
    if (kind != COPROTO_KIND_NUMBER && kind != COPROTO_KIND_INTEGER) {
        return unreadable(COPROTO_FORM_WRONG_KIND);
    }
    if (!isfinite(item->valuedouble)) {
        return unreadable(COPROTO_FORM_NOT_FINITE);
    }
    return kind == COPROTO_KIND_INTEGER ? read_integer(item)
                                        : readable(COPROTO_FORM_PLAIN, item->valuedouble);
}

static reading plain_if(bool right_kind, double value) {
    return right_kind ? readable(COPROTO_FORM_PLAIN, value) : unreadable(COPROTO_FORM_WRONG_KIND);
}

static reading read_tree(const cJSON *item, const coproto_tree *tree) {
    coproto_tree_reading got = tree->read(item);
    return got.form == COPROTO_FORM_WRONG_KIND ? (reading){.form = got.form, .message = got.message}
                                               : readable(got.form, got.digest);
}

reading coproto_read_member(const cJSON *item, const coproto_check *check) {
    coproto_kind kind = check->kind;
    if (item == NULL) {
        return unreadable(COPROTO_FORM_MISSING);
    }
    if (kind == COPROTO_KIND_TREE && item->type != cJSON_NULL) {
        return read_tree(item, check->tree);
    }
    switch (item->type) {
    case cJSON_NULL:
        return unreadable(COPROTO_FORM_NULL);
    case cJSON_Number:
        return read_number(item, kind);
    case cJSON_String:
        return kind == COPROTO_KIND_FORM_ID
                   ? coproto_read_form_id(item->valuestring)
                   : plain_if(kind == COPROTO_KIND_STRING, (double)strlen(item->valuestring));
    case cJSON_Array:
        return plain_if(kind == COPROTO_KIND_ENTRIES, cJSON_GetArraySize(item));
    case cJSON_Object:
        return unreadable(COPROTO_FORM_WRONG_KIND);
    default:
        return plain_if(kind == COPROTO_KIND_BOOLEAN, item->type == cJSON_True);
    }
}

const char *coproto_reading_message(reading got, coproto_kind kind) {
    static const char *const WRONG_KINDS[] = {
        [COPROTO_KIND_NUMBER] = "not a number",
        [COPROTO_KIND_INTEGER] = "not a whole number",
        [COPROTO_KIND_FORM_ID] = "not a string of hex digits",
        [COPROTO_KIND_BOOLEAN] = "not true or false",
        [COPROTO_KIND_STRING] = "not a string",
        [COPROTO_KIND_ENTRIES] = "not a list",
    };
    static const char *const FORMS[COPROTO_FORM_COUNT] = {
        [COPROTO_FORM_MISSING] = "missing",
        [COPROTO_FORM_NULL] = "null",
        [COPROTO_FORM_NOT_FINITE] = "too large to be a finite number",
        [COPROTO_FORM_AS_FLOAT] = "not written as plain digits",
        [COPROTO_FORM_EMPTY] = "empty",
        [COPROTO_FORM_LOWER_CASE] = "not in upper case",
        [COPROTO_FORM_SHORT] = "fewer than 8 hex digits",
        [COPROTO_FORM_LOOSE] = "not a plain string of up to 8 hex digits",
        [COPROTO_FORM_NOT_HEX] = "not a hex number",
        [COPROTO_FORM_WIDE_STRING] = "negative or over 32 bits",
        [COPROTO_FORM_WIDE_NUMBER] = "a JSON number, and negative or over 32 bits",
    };
    return got.form != COPROTO_FORM_WRONG_KIND ? FORMS[got.form]
           : kind == COPROTO_KIND_TREE         ? got.message
                                               : WRONG_KINDS[kind];
}
