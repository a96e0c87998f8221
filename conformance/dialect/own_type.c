#include "dialect/own_type.h"

#include "dialect/appraisal.h"

#include <coproto/declarations.h>
#include <math.h>
#include <string.h>

/* A declared member's value is a number that is compared as a float, or else a digest. */
static const coproto_check AS_NUMBER = {.kind = COPROTO_KIND_NUMBER},
                           AS_DIGEST = {.kind = COPROTO_KIND_STRING};

static void add_field(own_type *made, coproto_field field) {
    made->fields[made->descriptor.field_count++] = field;
}

static coproto_field field_of_hit(coproto_member member) {
    return *coproto_field_find(coproto_describe(COPROTO_COMBAT_HIT), coproto_member_name(member));
}

static void add_common_fields(own_type *made) {
    coproto_field sender = field_of_hit(COPROTO_PLAYER_ID);
    sender.from_relay = &made->sender_id;
    made->descriptor.fields = made->fields;
    add_field(made, sender);
    add_field(made, field_of_hit(COPROTO_SERVER_TIME));
    if (made->descriptor.audience == COPROTO_TO_TARGET) {
        add_field(made, (coproto_field){.member = COPROTO_TARGET_PLAYER_ID,
                                        .from_client = &made->target_id,
                                        .from_relay = &made->target_id});
    }
}

static bool add_own_field(own_type *made, const char *name, size_t common, text *cause) {
    size_t number = made->descriptor.field_count - common;
    if (*name == '\0' || name[strspn(name, OWN_NAME_CHARACTERS)] != '\0') {
        return refuse(cause, "`%.60s` cannot name a member: use letters, digits and - _ . + :", name);
    }
    if (number == COPROTO_MAX_DECLARED_MEMBERS) {
        return refuse(cause, "a type can have at most %d members", COPROTO_MAX_DECLARED_MEMBERS);
    }
    const coproto_check *check =
        (shape_kinds(shape_of_member(made->content, name)) & KIND_FRACTION) != 0 ? &AS_NUMBER : &AS_DIGEST;
    add_field(made, (coproto_field){.member = (coproto_member)(COPROTO_MEMBER_COUNT + number),
                                    .name = name,
                                    .is_declared = true,
                                    .from_client = check,
                                    .from_relay = check,
                                    .keeping = COPROTO_KEPT_IF_MUST_ACCEPT});
    return true;
}

static bool add_own_fields(own_type *made, shape_mistake *mistake) {
    size_t common = made->descriptor.field_count;
    for (size_t i = 0; i < made->content->parts.count; i++) {
        const shape *part = made->content->parts.items[i];
        for (size_t k = 0; k < part->members.count; k++) {
            const shape_member *member = &part->members.items[k];
            mistake->at = member->source;
            if (coproto_field_find(&made->descriptor, member->name) == NULL &&
                !add_own_field(made, member->name, common, &mistake->cause)) {
                return false;
            }
        }
    }
    return true;
}

/* A schema may speak of these, but not so that no client's packet fits. */
static bool check_common_members(const own_type *made, shape_mistake *mistake) {
    const cJSON name = {.type = cJSON_String, .valuestring = (char *)made->descriptor.name};
    for (size_t i = 0; i < made->whole->members.count; i++) {
        const shape_member *member = &made->whole->members.items[i];
        const coproto_field *common = coproto_field_find(&made->descriptor, member->name);
        mistake->at = member->source;
        if (strcmp(member->name, "type") == 0 &&
            shape_fit_of(member->value, &name, false).fate != COPROTO_MUST_ACCEPT) {
            return refuse(&mistake->cause, "the member `type` is \"%s\", which does not fit this",
                          name.valuestring);
        }
        if (common != NULL && common->keeping == COPROTO_SET_BY_RELAY && member->is_required) {
            return refuse(
                &mistake->cause,
                "the schema is that of a client's packet, and `%s` is the relay's to add; do not require it",
                member->name);
        }
        if (common != NULL && (shape_kinds(member->value) & KIND_INTEGER) == 0) {
            return refuse(&mistake->cause, "`%s` is a number", member->name);
        }
    }
    mistake->at = made->schema;
    return (shape_kinds(made->whole) & KIND_OBJECT) != 0 ||
           refuse(&mistake->cause, "a packet is an object, and no object fits this schema");
}

bool own_type_read_schema(own_type *made, const cJSON *schema, shape_mistake *mistake) {
    made->schema = schema;
    add_common_fields(made);
    made->whole = shape_read(schema, mistake);
    if (made->whole == NULL || !check_common_members(made, mistake)) {
        return false;
    }
    made->content = shape_read(schema, mistake);
    made->content->kinds &= KIND_OBJECT;
    shape_forget_member(made->content, "type");
    COPROTO_FOR_EACH_FIELD(field, &made->descriptor) {
        shape_forget_member(made->content, coproto_field_name(field));
    }
    return add_own_fields(made, mistake);
}

void own_type_declare(own_type *made, coproto_rule rule) {
    const coproto_ruling rejected = {COPROTO_MUST_REJECT, rule,
                                     COPROTO_REPORTED | COPROTO_FLAWED | COPROTO_UNUSABLE};
    made->id_zones[0] = (coproto_zone){.least = 1, .most = UINT32_MAX};
    made->id_zones[1] = (coproto_zone){-INFINITY, INFINITY, rejected, "outside 1 to 4,294,967,295"};
    made->sender_id = (coproto_check){.kind = COPROTO_KIND_INTEGER,
                                      .zones = made->id_zones,
                                      .forms = {[COPROTO_FORM_MISSING] = rejected,
                                                [COPROTO_FORM_NULL] = rejected,
                                                [COPROTO_FORM_WRONG_KIND] = rejected,
                                                [COPROTO_FORM_NOT_FINITE] = rejected}};
    made->target_id = made->sender_id;
    made->target_id.forms[COPROTO_FORM_AS_FLOAT].fate = COPROTO_MAY_ACCEPT;

    coproto_descriptor *descriptor = &made->descriptor;
    descriptor->client_sends = true;
    descriptor->relay_sends = descriptor->audience != COPROTO_TO_NOBODY;
    descriptor->delivery = COPROTO_RELIABLE;
    descriptor->rules = (coproto_type_rules){
        .routing = rule,
        .content = rule,
        .wrong_sender = descriptor->sender == COPROTO_SENT_BY_HOST ? rule : COPROTO_RULE_NONE};
    descriptor->appraise = appraise_own_packet;
    coproto_declare_type(descriptor);
}

void own_type_free(own_type *freed) {
    shape_free(freed->whole);
    shape_free(freed->content);
    *freed = (own_type){0};
}

void own_type_add_wording(const own_type *type, text *out) {
    static const char *const AUDIENCES[] = {
        [COPROTO_TO_EVERYONE] = "every other active client",
        [COPROTO_TO_RELEVANT] = "the other active clients to which its sender is relevant",
        [COPROTO_TO_TARGET] = "the active client that `targetPlayerId` names"};
    const coproto_descriptor *descriptor = &type->descriptor;
    text_printf(out, "%s `%s` that fits its schema ",
                descriptor->sender == COPROTO_SENT_BY_HOST ? "The host's" : "A client's", descriptor->name);
    if (descriptor->audience == COPROTO_TO_NOBODY) {
        text_add_string(out, "is accepted. None is forwarded.");
    } else {
        text_printf(
            out,
            "goes to %s: once, in order and unchanged, with its sender's `playerId`. Any other is rejected.",
            AUDIENCES[descriptor->audience]);
    }
}

void own_type_add_packet(const own_type *type, const char *target, const char *object, text *out) {
    text_printf(out, "{\"type\":\"%s\"", type->descriptor.name);
    if (type->descriptor.audience == COPROTO_TO_TARGET && target != NULL) {
        text_printf(out, ",\"targetPlayerId\":%s", target);
    }
    text_printf(out, "%s%s", object[1] != '}' ? "," : "", object + 1);
}
