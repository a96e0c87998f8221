#include "schema/packet_schema.h"

#include "dialect/own_type.h"
#include "schema/building.h"
#include "schema/member_schema.h"
#include "support/text.h"

#include <stdlib.h>

bool schema_exists_for(coproto_type type, criteria held_to) {
    const coproto_descriptor *descriptor = coproto_describe(type);
    return held_to.from == COPROTO_FROM_EITHER ||
           (held_to.from == COPROTO_FROM_CLIENT ? descriptor->client_sends : descriptor->relay_sends);
}

static void describe_object(cJSON *schema, const coproto_descriptor *descriptor, bool by_relay_rules,
                            criteria held_to) {
    put_string(schema, "type", "object");
    cJSON *required = put(schema, "required", cJSON_CreateArray());
    cJSON *properties = put_object(schema, "properties");
    if (!descriptor->is_entry) {
        append(required, cJSON_CreateString("type"));
        put_string(put_object(properties, "type"), "const", descriptor->name);
    }
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        if (field->is_declared) {
            continue;
        }
        const coproto_check *check = by_relay_rules ? field->from_relay : field->from_client;
        const char *name = coproto_field_name(field);
        cJSON *member = put_object(properties, name);
        member_schema_fill(member, check, !by_relay_rules, held_to);
        if (check->kind == COPROTO_KIND_ENTRIES) {
            describe_object(put_object(member, "items"), descriptor->entries, by_relay_rules, held_to);
        }
        if (member_is_required(check, held_to)) {
            append(required, cJSON_CreateString(name));
        }
    }
}

static void move_references(cJSON *value, const char *root) {
    for (cJSON *child = value->child; child != NULL; child = child->next) {
        if (cJSON_IsString(child) && child->string != NULL && strcmp(child->string, "$ref") == 0) {
            char *moved = string_printf("%s%s", root, child->valuestring + strlen("#"));
            memory_require(cJSON_SetValuestring(child, moved) != NULL);
            free(moved);
        }
        move_references(child, root);
    }
}

static void add_users_schema(cJSON *schema, coproto_type type, const char *place) {
    cJSON *copy =
        append(put(schema, "allOf", cJSON_CreateArray()), cJSON_Duplicate(own_type_of(type)->schema, true));
    cJSON_DeleteItemFromObjectCaseSensitive(copy, "$schema");
    char *root = string_printf("%s/allOf/0", place);
    move_references(copy, root);
    free(root);
}

/* `place` is the reference to `schema`. */
static void describe_type(cJSON *schema, coproto_type type, const char *place, criteria held_to) {
    const coproto_descriptor *descriptor = coproto_describe(type);
    describe_object(schema, descriptor, held_to.from == COPROTO_FROM_RELAY || !descriptor->client_sends,
                    held_to);
    if (coproto_is_declared(type)) {
        add_users_schema(schema, type, place);
    }
}

static cJSON *new_document(const char *subject, criteria held_to) {
    static const char *const SENDERS[] = {[COPROTO_FROM_EITHER] = "either side",
                                          [COPROTO_FROM_CLIENT] = "a client",
                                          [COPROTO_FROM_RELAY] = "a relay"};
    cJSON *document = cJSON_CreateObject();
    put_string(document, "$schema", "http://json-schema.org/draft-07/schema#");
    char *title = string_printf("%s from %s, breaking no %s", subject, SENDERS[held_to.from],
                                held_to.strict ? "MUST or SHOULD" : "MUST");
    put_string(document, "title", title);
    free(title);
    return document;
}

cJSON *schema_of_type(coproto_type type, criteria held_to) {
    cJSON *document = new_document(coproto_type_name(type), held_to);
    describe_type(document, type, "#", held_to);
    return document;
}

/* The schema `true` or `false`, for a type that is unknown or that the sender does not send. Its members
 * are not judged and no descriptor has its ruling, so the validator is asked. */
static cJSON *foreign_type_schema(const char *name, criteria held_to) {
    char *line = string_printf("{\"type\":\"%s\"}", name);
    coproto_packet packet;
    memory_require(coproto_validate(line, strlen(line), held_to.from, &packet));
    bool fails = packet.issue_count > 0 && criteria_fail_on(held_to, packet.issues[0].rule);
    coproto_packet_free(&packet);
    free(line);
    return cJSON_CreateBool(!fails);
}

static cJSON *new_reference(const char *name) {
    cJSON *reference = cJSON_CreateObject();
    char *target = string_printf("#/definitions/%s", name);
    put_string(reference, "$ref", target);
    free(target);
    return reference;
}

/* In one piece, the chain nests deeper than fastjsonschema can compile. No type's name has a `=`. */
static cJSON *next_branch(cJSON *definitions, cJSON *branch, coproto_type type) {
    enum { LINKS = 6 };
    int declared = (int)type - COPROTO_FIRST_DECLARED_TYPE;
    if ((int)type != COPROTO_GAMEPLAY_TYPES && (declared < 0 || declared % LINKS != 0)) {
        return put_object(branch, "else");
    }
    char *name = declared < 0 ? string_printf("notGameplay") : string_printf("declaredFrom=%d", declared + 1);
    put(branch, "else", new_reference(name));
    cJSON *next = put_object(definitions, name);
    free(name);
    return next;
}

/* A chain of if and else, unlike oneOf, stops at the packet's type and reports only that type's errors. */
cJSON *schema_of_any_packet(criteria held_to) {
    cJSON *document = new_document("A packet", held_to);
    put_string(document, "type", "object");
    append(put(document, "required", cJSON_CreateArray()), cJSON_CreateString("type"));
    put_string(put_object(put_object(document, "properties"), "type"), "type", "string");
    cJSON *definitions = put_object(document, "definitions");
    cJSON *branch = document;
    COPROTO_FOR_EACH_TYPE(type) {
        const char *name = coproto_type_name(type);
        branch = type > 0 ? next_branch(definitions, branch, type) : branch;
        put_string(put_object(put_object(put_object(branch, "if"), "properties"), "type"), "const", name);
        if (schema_exists_for(type, held_to)) {
            const cJSON *reference = put(branch, "then", new_reference(name));
            describe_type(put_object(definitions, name), type, reference->child->valuestring, held_to);
        } else {
            put(branch, "then", foreign_type_schema(name, held_to));
        }
    }
    put(branch, "else", foreign_type_schema("", held_to));
    return document;
}
