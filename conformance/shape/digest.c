/* Sums a value up, leaving out what a relay is free to change: the order of members, those that the schema
 * does not name, the digits that a 32-bit float lacks, and absent members that it fills in with nothing
 * (O-6). */
#include "shape/shape.h"
#include "support/hash.h"

#include <float.h>
#include <math.h>
#include <string.h>

static uint64_t joined(uint64_t first, uint64_t second) {
    char bytes[sizeof first + sizeof second] = {0};
    memcpy(bytes, &first, sizeof first);
    memcpy(bytes + sizeof first, &second, sizeof second);
    return hash_of(bytes, sizeof bytes);
}

static bool names_members(const shape *wanted) {
    bool names = false;
    for (size_t i = 0; wanted != NULL && i < wanted->parts.count; i++) {
        names |= wanted->parts.items[i]->members.count > 0;
    }
    return names;
}

static uint64_t digest_of(const shape *wanted, const cJSON *value);

/* 0 for an object with nothing in it that counts. */
static uint64_t members_digest(const shape *wanted, const cJSON *object) {
    bool all_count = !names_members(wanted);
    uint64_t sum = 0;
    for (const cJSON *member = object->child; member != NULL; member = member->next) {
        const shape *own = shape_of_member(wanted, member->string);
        uint64_t digest =
            (own != NULL || all_count) && !value_is_nothing(member) ? digest_of(own, member) : 0;
        sum += digest != 0 ? joined(hash_of(member->string, strlen(member->string)), digest) : 0;
    }
    return sum;
}

static uint64_t digest_of(const shape *wanted, const cJSON *value) {
    if (cJSON_IsObject(value)) {
        return members_digest(wanted, value);
    }
    uint64_t digest = (uint64_t)value->type;
    if (cJSON_IsString(value)) {
        return joined(digest, hash_of(value->valuestring, strlen(value->valuestring)));
    }
    if (cJSON_IsNumber(value)) {
        bool is_exact = (wanted != NULL && (shape_kinds(wanted) & KIND_FRACTION) == 0) ||
                        fabs(value->valuedouble) >= FLT_MAX;
        double number = 0.0 + (is_exact ? value->valuedouble : (float)value->valuedouble); /* -0 becomes 0 */
        char bytes[sizeof number] = {0};
        memcpy(bytes, &number, sizeof number);
        return joined(digest, hash_of(bytes, sizeof bytes));
    }
    for (const cJSON *item = value->child; item != NULL; item = item->next) {
        digest = joined(digest, digest_of(shape_of_items(wanted), item));
    }
    return digest;
}

double shape_digest(const shape *wanted, const cJSON *value) {
    return (double)(digest_of(wanted, value) % (UINT64_C(1) << DBL_MANT_DIG));
}
