#include "driver/match.h"

#include "script/words.h"
#include "support/memory.h"

#include <coproto/descriptor.h>
#include <stdlib.h>
#include <string.h>

static bool matches(const cJSON *wanted, const cJSON *found);

/* A member has one kind and precision in all the types that have it, so any of them will do. */
static const coproto_field *field_named(const char *name) {
    const coproto_field *field = NULL;
    COPROTO_FOR_EACH_TYPE(type) {
        const coproto_descriptor *descriptor = coproto_describe(type);
        if (name == NULL || field != NULL) {
            break;
        }
        field = coproto_field_find(descriptor, name);
        if (field == NULL && descriptor->entries != NULL) {
            field = coproto_field_find(descriptor->entries, name);
        }
    }
    return field;
}

static bool same_number(const char *name, double wanted, double found) {
    if (wanted == found) {
        return true;
    }
    const coproto_field *field = field_named(name);
    return field != NULL && coproto_same_value(field, wanted, found);
}

/* Of a member that no descriptor has, only the name can tell. */
static bool holds_form_id(const char *name) {
    const coproto_field *field = field_named(name);
    return field != NULL ? coproto_field_kind(field) == COPROTO_KIND_FORM_ID
                         : name != NULL && has_suffix(name, "Id");
}

static bool is_form_id(const char *value) {
    size_t digits = strspn(value, "0123456789abcdefABCDEF");
    return digits >= 1 && digits <= 8 && value[digits] == '\0';
}

static bool same_string(const char *name, const char *wanted, const char *found) {
    if (is_form_id(wanted) && is_form_id(found) && holds_form_id(name)) {
        return strtoul(wanted, NULL, 16) == strtoul(found, NULL, 16);
    }
    return strcmp(wanted, found) == 0;
}

/* An element of a pattern's list. It never needs more candidates than the list has elements. */
typedef struct {
    const cJSON *candidates[PATTERN_MAX_LIST];
    size_t candidate_count;
    const cJSON *partner;
    size_t visit; /* the search that last tried to move it */
} suitor;

/* Finds `one` a partner, moving others on to other partners if need be. */
static bool find_partner(suitor *all, size_t count, suitor *one, size_t search) {
    one->visit = search;
    for (size_t i = 0; i < one->candidate_count; i++) {
        suitor *holder = all;
        while (holder < all + count && holder->partner != one->candidates[i]) {
            holder++;
        }
        if (holder == all + count || (holder->visit != search && find_partner(all, count, holder, search))) {
            one->partner = one->candidates[i];
            return true;
        }
    }
    return false;
}

static bool list_matches(const cJSON *wanted, const cJSON *found) {
    size_t count = (size_t)cJSON_GetArraySize(wanted);
    suitor *all = memory_new(count * sizeof *all);
    bool matched = count > 0 || found->child == NULL;
    size_t index = 0;
    for (const cJSON *element = wanted->child; matched && element != NULL; element = element->next) {
        suitor *one = &all[index++];
        for (const cJSON *other = found->child; other != NULL && one->candidate_count < count;
             other = other->next) {
            if (matches(element, other)) {
                one->candidates[one->candidate_count++] = other;
            }
        }
        matched = find_partner(all, count, one, index);
    }
    free(all);
    return matched;
}

static bool matches(const cJSON *wanted, const cJSON *found) {
    if (found == NULL || cJSON_IsNull(found)) {
        return cJSON_IsNull(wanted) || cJSON_IsFalse(wanted) ||
               (cJSON_IsString(wanted) && wanted->valuestring[0] == '\0');
    }
    if (cJSON_IsNumber(wanted)) {
        return cJSON_IsNumber(found) && same_number(wanted->string, wanted->valuedouble, found->valuedouble);
    }
    if (cJSON_IsString(wanted)) {
        return cJSON_IsString(found) && same_string(wanted->string, wanted->valuestring, found->valuestring);
    }
    if (cJSON_IsArray(wanted)) {
        return cJSON_IsArray(found) && list_matches(wanted, found);
    }
    if (cJSON_IsObject(wanted)) {
        return cJSON_IsObject(found) && match_misses(wanted, found) == 0;
    }
    return cJSON_IsBool(wanted) && cJSON_IsBool(found) && cJSON_IsTrue(wanted) == cJSON_IsTrue(found);
}

size_t match_misses(const cJSON *pattern, const cJSON *packet) {
    size_t misses = 0;
    for (const cJSON *member = pattern->child; member != NULL; member = member->next) {
        misses += !matches(member, cJSON_GetObjectItemCaseSensitive(packet, member->string));
    }
    return misses;
}
