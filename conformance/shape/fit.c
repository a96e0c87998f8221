/* Whether a value fits a schema: as draft 7 has it, but open wherever the protocol lets relays read it
 * otherwise. */
#include "shape/code_points.h"
#include "shape/shape.h"

#include <coproto/json.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FITS ((shape_fit){.fate = COPROTO_MUST_ACCEPT})
#define MAY_FIT ((shape_fit){.fate = COPROTO_MAY_ACCEPT})
#define LARGEST_EXACT_INTEGER 0x1p53

static shape_fit misfit_if(bool is_wrong, const char *message) {
    return is_wrong ? (shape_fit){.fate = COPROTO_MUST_REJECT, .message = message} : FITS;
}

static shape_fit worse(shape_fit one, shape_fit other) {
    return other.fate > one.fate ? other : one;
}

/* For two readings of one value. */
static shape_fit agreed(shape_fit one, shape_fit other) {
    return one.fate == other.fate ? one : MAY_FIT;
}

static double as_it_is(double number) {
    return number;
}

static double as_float(double number) {
    return fabs(number) < FLT_MAX ? (float)number : number;
}

static shape_fit number_fit_as(const shape *wanted, double number, double (*kept)(double)) {
    const cJSON *constant = wanted->constant;
    number = kept(number);
    bool is_low = number < kept(wanted->inclusive.least) || number <= kept(wanted->exclusive.least);
    bool is_high = number > kept(wanted->inclusive.most) || number >= kept(wanted->exclusive.most);
    return worse(
        misfit_if(is_low || is_high, is_low ? "below its minimum" : "above its maximum"),
        misfit_if(constant != NULL && (!cJSON_IsNumber(constant) || number != kept(constant->valuedouble)),
                  "not the value that it must have"));
}

typedef struct {
    bool is_relays;
    bool is_exact; /* the value can only be an integer, which no relay rounds */
} reading;

static shape_fit number_fit(const shape *wanted, const cJSON *value, reading read) {
    double number = value->valuedouble;
    bool takes_fractions = (wanted->kinds & KIND_FRACTION) != 0;
    shape_fit fit = number_fit_as(wanted, fmax(-DBL_MAX, fmin(number, DBL_MAX)), as_it_is);
    if (!read.is_exact) {
        fit = agreed(fit, number_fit_as(wanted, fmax(-DBL_MAX, fmin(number, DBL_MAX)), as_float));
    }
    bool is_spelled_as_float = (coproto_json_spelling(value) & COPROTO_SPELLED_AS_FLOAT) != 0;
    bool is_unsafe = takes_fractions ? fabs(number) >= FLT_MAX
                                     : is_spelled_as_float || fabs(number) >= LARGEST_EXACT_INTEGER;
    return worse(fit, is_unsafe ? MAY_FIT : FITS);
}

static bool has_stand_in(const char *string) {
    return string != NULL && strstr(string, "\xF4\x80") != NULL;
}

bool value_has_stand_in(const cJSON *value) {
    bool has = has_stand_in(value->valuestring);
    for (const cJSON *child = value->child; child != NULL; child = child->next) {
        has |= has_stand_in(child->string) || value_has_stand_in(child);
    }
    return has;
}

/* In Python, PCRE and .NET, `$` matches before a last LF too. */
static shape_fit pattern_fit(const regex *pattern, const char *string) {
    shape_fit fit = misfit_if(!regex_matches(pattern, string), "not of its pattern");
    size_t length = strlen(string);
    if (fit.fate == COPROTO_MUST_REJECT && length > 0 && string[length - 1] == '\n') {
        char *shorter = memory_copy(string, length - 1);
        fit = regex_matches(pattern, shorter) ? MAY_FIT : fit;
        free(shorter);
    }
    return fit;
}

static shape_fit string_fit(const shape *wanted, const char *string) {
    if (has_stand_in(string)) {
        return MAY_FIT;
    }
    double length = (double)code_point_count(string);
    if (length < wanted->length.least || length > wanted->length.most) {
        return misfit_if(true, length < wanted->length.least ? "shorter than its minLength"
                                                             : "longer than its maxLength");
    }
    return wanted->pattern.steps.count > 0 ? pattern_fit(&wanted->pattern, string) : FITS;
}

static shape_fit fit_of(const shape *wanted, const cJSON *value, reading read);

static shape_fit list_fit(const shape *wanted, const cJSON *list, bool is_relays) {
    double count = cJSON_GetArraySize(list);
    shape_fit fit = worse(misfit_if(count < wanted->item_count.least, "a list with fewer than its minItems"),
                          misfit_if(count > wanted->item_count.most, "a list with more than its maxItems"));
    for (const cJSON *item = list->child; wanted->items != NULL && item != NULL; item = item->next) {
        fit = worse(fit, shape_fit_of(wanted->items, item, is_relays));
    }
    return fit;
}

static shape_fit member_fit(const shape_member *member, const cJSON *object, bool is_relays) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, member->name);
    if (value == NULL) {
        return misfit_if(member->is_required, "missing, or lacks a member");
    }
    shape_fit fit = shape_fit_of(member->value, value, is_relays);
    bool may_be_absent = !member->is_required && (is_relays ? value_is_nothing(value) : cJSON_IsNull(value));
    return may_be_absent ? agreed(fit, FITS) : fit;
}

static shape_fit object_fit(const shape *wanted, const cJSON *object, bool is_relays) {
    shape_fit fit = FITS;
    for (size_t i = 0; i < wanted->members.count; i++) {
        shape_fit own = member_fit(&wanted->members.items[i], object, is_relays);
        own.member = wanted->members.items[i].name;
        fit = worse(fit, own);
    }
    return fit;
}

static value_kind kind_of(const cJSON *value) {
    if (cJSON_IsNumber(value)) {
        return value->valuedouble == floor(value->valuedouble) ? KIND_INTEGER : KIND_FRACTION;
    }
    return cJSON_IsString(value)   ? KIND_STRING
           : cJSON_IsBool(value)   ? KIND_BOOLEAN
           : cJSON_IsArray(value)  ? KIND_LIST
           : cJSON_IsObject(value) ? KIND_OBJECT
                                   : KIND_NULL;
}

static shape_fit own_fit(const shape *wanted, const cJSON *value, reading read) {
    value_kind kind = kind_of(value);
    if ((wanted->kinds & kind) == 0) {
        return misfit_if(true, "of the wrong kind");
    }
    if (cJSON_IsNumber(value)) {
        return number_fit(wanted, value, read);
    }
    if (wanted->constant != NULL && !cJSON_Compare(wanted->constant, value, true)) {
        return misfit_if(true, "not the value that it must have");
    }
    return kind == KIND_STRING   ? string_fit(wanted, value->valuestring)
           : kind == KIND_LIST   ? list_fit(wanted, value, read.is_relays)
           : kind == KIND_OBJECT ? object_fit(wanted, value, read.is_relays)
                                 : FITS;
}

static shape_fit conditional_fit(const shape *wanted, const cJSON *value, reading read) {
    coproto_fate condition = fit_of(wanted->condition, value, read).fate;
    shape_fit if_met = fit_of(wanted->if_met, value, read);
    shape_fit if_unmet = fit_of(wanted->if_unmet, value, read);
    return condition == COPROTO_MUST_ACCEPT   ? if_met
           : condition == COPROTO_MUST_REJECT ? if_unmet
                                              : agreed(if_met, if_unmet);
}

static shape_fit fit_of(const shape *wanted, const cJSON *value, reading read) {
    shape_fit best = FITS;
    for (size_t i = 0; i < wanted->any_of.count; i++) {
        shape_fit next = fit_of(wanted->any_of.items[i], value, read);
        best = i == 0 || next.fate < best.fate ? next : best;
    }
    shape_fit fit = worse(own_fit(wanted, value, read), best);
    for (size_t i = 0; i < wanted->all_of.count; i++) {
        fit = worse(fit, fit_of(wanted->all_of.items[i], value, read));
    }
    return wanted->condition != NULL ? worse(fit, conditional_fit(wanted, value, read)) : fit;
}

shape_fit shape_fit_of(const shape *wanted, const cJSON *value, bool is_relays) {
    return fit_of(wanted, value,
                  (reading){is_relays, .is_exact = (shape_kinds(wanted) & KIND_FRACTION) == 0});
}
