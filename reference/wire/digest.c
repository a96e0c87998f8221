#include "digest.h"

#include <cjson/cJSON.h>
#include <float.h>
#include <math.h>
#include <string.h>

uint64_t coproto_digest_pair(uint64_t first, uint64_t second) {
    uint64_t mixed = (first ^ first >> 31) * UINT64_C(0x9E3779B97F4A7C15) + second + 1;
    return (mixed ^ mixed >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
}

static uint64_t digest_of_string(const char *string) {
    uint64_t digest = cJSON_String;
    for (; *string != '\0'; string++) {
        digest = coproto_digest_pair(digest, (unsigned char)*string);
    }
    return digest;
}

static uint64_t digest_of_number(double value) {
    float rounded = value == 0 || !(fabs(value) < FLT_MAX) ? 0 : (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    return coproto_digest_pair(cJSON_Number, rounded != 0 ? bits : 0);
}

uint64_t coproto_digest(const cJSON *value) {
    if (cJSON_IsString(value)) {
        return digest_of_string(value->valuestring);
    }
    if (cJSON_IsNumber(value)) {
        return digest_of_number(value->valuedouble);
    }
    uint64_t digest = (uint64_t)value->type & 0xFF;
    for (const cJSON *child = value->child; child != NULL; child = child->next) {
        digest = cJSON_IsObject(value)
                     ? digest + coproto_digest_pair(digest_of_string(child->string), coproto_digest(child))
                     : coproto_digest_pair(digest, coproto_digest(child));
    }
    return digest;
}

coproto_tree_reading coproto_tree_taken(coproto_form form, uint64_t digest) {
    return (coproto_tree_reading){.form = form, .digest = (double)(digest >> (64 - DBL_MANT_DIG) | 1)};
}
