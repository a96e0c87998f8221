/* Writes packets by their descriptors. cJSON's printer is not used: it changes numbers. */
#include "characters.h"
#include "coproto/descriptor.h"

#include <cjson/cJSON.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *out;
    size_t length, capacity;
    bool failed;
} writer;

static void put_bytes(writer *to, const char *bytes, size_t length) {
    if (length > to->capacity - to->length) {
        to->failed = true;
    } else if (length > 0) {
        memcpy(to->out + to->length, bytes, length);
        to->length += length;
    }
}

static void put(writer *to, const char *text) {
    put_bytes(to, text, strlen(text));
}

/* Bytes that are not UTF-8 become U+FFFD. */
static void put_string(writer *to, const char *string) {
    put(to, "\"");
    for (const char *end = string + strlen(string); string < end;) {
        uint32_t code;
        size_t length = utf8_decode((const unsigned char *)string, (size_t)(end - string), &code);
        if (length == 0 || code < ' ') {
            char escape[sizeof "\\uFFFD"];
            snprintf(escape, sizeof escape, "\\u%04" PRIX32, length == 0 ? 0xFFFD : code);
            put(to, escape);
            string++;
            continue;
        }
        put(to, code == '"' || code == '\\' ? "\\" : "");
        put_bytes(to, string, length);
        string += length;
    }
    put(to, "\"");
}

/* Replaces the locale's decimal point, which may be several bytes long. */
static void put_with_point(writer *to, const char *number) {
    size_t before = strspn(number, "0123456789+-e");
    put_bytes(to, number, before);
    if (number[before] != '\0') {
        put(to, ".");
        put(to, number + before + strcspn(number + before, "0123456789"));
    }
}

static void put_number(writer *to, double value) {
    char text[48];
    to->failed |= !isfinite(value);
    if (value == floor(value) && fabs(value) < 1e18) {
        snprintf(text, sizeof text, "%s%lld", signbit(value) ? "-" : "", (long long)fabs(value));
    } else {
        int digits = DBL_DIG;
        do {
            snprintf(text, sizeof text, "%.*g", digits, value);
        } while (digits++ < DBL_DECIMAL_DIG && strtod(text, NULL) != value);
    }
    put_with_point(to, text);
}

static void put_form_id(writer *to, double value) {
    if (!(value >= 0 && value <= UINT32_MAX)) {
        to->failed = true;
        return;
    }
    char text[sizeof "\"FFFFFFFF\""];
    snprintf(text, sizeof text, "\"%08" PRIX32 "\"", (uint32_t)value);
    put(to, text);
}

static void put_name(writer *to, const char **separator, const coproto_field *field) {
    put(to, *separator);
    put(to, "\"");
    put(to, coproto_field_name(field));
    put(to, "\":");
    *separator = ",";
}

static void put_scalar(writer *to, coproto_kind kind, double value) {
    if (kind == COPROTO_KIND_FORM_ID) {
        put_form_id(to, value);
    } else if (kind == COPROTO_KIND_BOOLEAN) {
        put(to, value != 0 ? "true" : "false");
    } else {
        put_number(to, value);
    }
}

/* With its name, if it is a member. */
static void put_item(writer *to, const cJSON *item) {
    if (item->string != NULL) {
        put_string(to, item->string);
        put(to, ":");
    }
    if (cJSON_IsString(item)) {
        put_string(to, item->valuestring);
    } else if (cJSON_IsNumber(item)) {
        put_number(to, item->valuedouble);
    } else if (cJSON_IsArray(item) || cJSON_IsObject(item)) {
        put(to, cJSON_IsArray(item) ? "[" : "{");
        for (const cJSON *child = item->child; child != NULL; child = child->next) {
            put(to, child != item->child ? "," : "");
            put_item(to, child);
        }
        put(to, cJSON_IsArray(item) ? "]" : "}");
    } else {
        put(to, cJSON_IsNull(item) ? "null" : cJSON_IsTrue(item) ? "true" : "false");
    }
}

/* `separator` goes before the first member. */
static void put_members(writer *to, const char *separator, const coproto_descriptor *descriptor,
                        const coproto_packet *packet, const coproto_record *record) {
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        coproto_kind kind = coproto_field_kind(field);
        if (field->is_declared) {
            continue;
        }
        if (kind == COPROTO_KIND_ENTRIES) {
            put_name(to, &separator, field);
            put(to, "[");
            for (size_t i = 0; i < packet->npc_count; i++) {
                put(to, i > 0 ? ",{" : "{");
                put_members(to, "", descriptor->entries, packet, &packet->npcs[i]);
                put(to, "}");
            }
            put(to, "]");
        } else if (kind == COPROTO_KIND_STRING) {
            const char *text = coproto_text(packet, record, field->member);
            if (text != NULL) {
                put_name(to, &separator, field);
                put_string(to, text);
            }
        } else if (kind == COPROTO_KIND_TREE) {
            const cJSON *item = cJSON_GetObjectItemCaseSensitive(packet->json, field->name);
            if (item != NULL && coproto_record_has(record, field->member)) {
                put(to, separator);
                put_item(to, item);
                separator = ",";
            }
        } else if (coproto_record_has(record, field->member)) {
            put_name(to, &separator, field);
            put_scalar(to, kind, record->value[field->member]);
        }
    }
}

/* All that the record does not hold. */
static void put_own_members(writer *to, const coproto_descriptor *descriptor, const cJSON *tree) {
    for (const cJSON *item = tree != NULL ? tree->child : NULL; item != NULL; item = item->next) {
        const coproto_field *field = coproto_field_find(descriptor, item->string);
        if (!same_name(item->string, "type") && (field == NULL || field->is_declared)) {
            put(to, ",");
            put_item(to, item);
        }
    }
}

size_t coproto_encode(const coproto_packet *packet, char *out, size_t capacity) {
    const coproto_descriptor *descriptor = coproto_describe(packet->type);
    if (descriptor == &coproto_unknown_descriptor) {
        return 0;
    }
    writer to = {.out = out, .capacity = capacity};
    put(&to, "{\"type\":");
    put_string(&to, descriptor->name);
    put_members(&to, ",", descriptor, packet, &packet->members);
    if (coproto_is_declared(packet->type)) {
        put_own_members(&to, descriptor, packet->json);
    }
    put(&to, "}");
    if (to.length < capacity) {
        out[to.length] = '\0';
    }
    return to.failed ? 0 : to.length;
}
