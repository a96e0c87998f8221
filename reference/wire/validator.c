/* Judges a line or an unframed message as a whole: its length, its syntax and its type. */
#include "validator.h"

#include "characters.h"
#include "declared.h"
#include "members.h"
#include "rulings.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    coproto_ruling from_client, from_relay;
} line_ruling;

static const line_ruling TOO_LONG = {MUST_REJECT(FRM_4), MUST_REJECT(FRM_14)};
static const line_ruling AT_THE_LIMIT = {{COPROTO_MAY_ACCEPT, COPROTO_O_2, COPROTO_REPORTED}, MUST_ACCEPT};

static const line_ruling SYNTAX[COPROTO_JSON_REMARK_COUNT] = {
    [COPROTO_JSON_BLANK] = {{COPROTO_MUST_REJECT, COPROTO_FRM_11, COPROTO_UNUSABLE}, MUST_REJECT(FRM_7)},
    [COPROTO_JSON_BROKEN] = {MUST_REJECT(FRM_5), MUST_REJECT(FRM_7)},
    [COPROTO_JSON_NON_FINITE] = {MUST_REJECT(FRM_6), MUST_REJECT(FRM_7)},
    [COPROTO_JSON_NEAR] = {SHOULD_REJECT(FRM_10), MUST_REJECT(FRM_7)},
    [COPROTO_JSON_BYTE_ORDER_MARK] = {REFUSABLE(O_16), MUST_REJECT(FRM_7)},
    [COPROTO_JSON_REPEATED_NAME] = {REFUSABLE(O_16), MUST_REJECT(FRM_7)},
    [COPROTO_JSON_UNPORTABLE] = {REFUSABLE(O_16), REFUSABLE(O_16)},
    [COPROTO_JSON_INNER_LINE_BREAK] = {UNDECIDED, MUST_ACCEPT},
    [COPROTO_JSON_TRAILING_CR] = {SHOULD_ACCEPT(FRM_11), MUST_ACCEPT},
};

static void judge_line(const subject *line, const line_ruling *ruling, const char *message, size_t position) {
    coproto_pass_ruling(line, line->by_relay_rules ? ruling->from_relay : ruling->from_client, NULL, message,
                        position);
}

static void judge_length(const subject *line, size_t length) {
    if (length > COPROTO_MAX_LINE) {
        judge_line(line, &TOO_LONG, "longer than 65,536 bytes", COPROTO_MAX_LINE + 1);
    } else if (length == COPROTO_MAX_LINE) {
        judge_line(line, &AT_THE_LIMIT, "exactly 65,536 bytes long", 0);
    }
}

static void judge_remark(const subject *line, const coproto_json *json, coproto_json_remark remark) {
    if (coproto_json_has(json, remark)) {
        judge_line(line, &SYNTAX[remark], json->remarks[remark].message, json->remarks[remark].position);
    }
}

/* Whatever else is odd about such a line does not matter. */
static void judge_non_packet(const subject *line, const coproto_json *json) {
    if (json->tree == NULL) {
        judge_remark(line, json, COPROTO_JSON_BLANK);
        judge_remark(line, json, COPROTO_JSON_BROKEN);
    } else {
        judge_line(line, &SYNTAX[COPROTO_JSON_BROKEN],
                   cJSON_IsObject(json->tree) ? "no string member named type" : "not a JSON object", 0);
    }
}

/* The last `type` that is a string, or NULL. *copies counts those of any kind. */
static const char *find_type_name(const cJSON *tree, size_t *copies) {
    const char *name = NULL;
    for (const cJSON *item = cJSON_IsObject(tree) ? tree->child : NULL; item != NULL; item = item->next) {
        if (same_name(item->string, "type")) {
            ++*copies;
            name = item->type == cJSON_String ? item->valuestring : name;
        }
    }
    return name;
}

/* For a type that is unknown, or that this side does not send. */
static void judge_foreign_type(const subject *line, coproto_direction from) {
    bool known = line->packet->type != COPROTO_UNKNOWN_TYPE;
    const char *message = known ? "a type that only the other side sends" : "an unknown type";
    coproto_ruling ruling = REFUSABLE(O_18);
    if (from == COPROTO_FROM_CLIENT) {
        ruling = known ? (coproto_ruling)MUST_REJECT(SES_7) : (coproto_ruling)SHOULD_REJECT(FRM_13);
    }
    coproto_pass_ruling(line, ruling, "type", message, 0);
}

static bool judge_contents(subject about, coproto_direction from) {
    bool known = about.packet->type != COPROTO_UNKNOWN_TYPE;
    const coproto_descriptor *descriptor = coproto_describe(about.packet->type);
    bool wrong_side = (from == COPROTO_FROM_CLIENT && !descriptor->client_sends) ||
                      (from == COPROTO_FROM_RELAY && !descriptor->relay_sends);
    if (!known || wrong_side) {
        judge_foreign_type(&about, from);
        about.muted = true;
    }
    about.by_relay_rules = from == COPROTO_FROM_RELAY ? descriptor->relay_sends : !descriptor->client_sends;
    bool succeeded = coproto_decode_members(&about, descriptor, about.packet->json);
    coproto_appraiser *appraise = coproto_appraiser_of(about.packet->type);
    if (appraise != NULL) {
        coproto_appraisal found = appraise(about.packet, about.by_relay_rules);
        coproto_pass_ruling(&about, found.ruling, found.member, found.message, 0);
    }
    return succeeded;
}

static bool judge_packet(subject line, const coproto_json *json, coproto_direction from, size_t type_copies) {
    for (int remark = 0; remark < COPROTO_JSON_REMARK_COUNT; remark++) {
        judge_remark(&line, json, (coproto_json_remark)remark);
    }
    coproto_fate syntax_fate = line.record->fate;
    coproto_rule syntax_rule = line.record->fate_rule;
    line.muted = type_copies > 1;
    bool succeeded = judge_contents(line, from);
    if (coproto_json_has(json, COPROTO_JSON_REPEATED_NAME)) {
        /* There is no telling what another parser makes of the members. */
        line.packet->traits |= COPROTO_TRAIT_REPEATED_NAME;
        line.record->fate = syntax_fate;
        line.record->fate_rule = syntax_rule;
    }
    return succeeded;
}

/* Without lines, a line break means nothing, and there are no empty lines to skip. */
static void forget_line_framing(coproto_json *json) {
    json->remarks[COPROTO_JSON_INNER_LINE_BREAK].message = NULL;
    json->remarks[COPROTO_JSON_TRAILING_CR].message = NULL;
    if (coproto_json_has(json, COPROTO_JSON_BLANK)) {
        json->remarks[COPROTO_JSON_BLANK].message = NULL;
        json->remarks[COPROTO_JSON_BROKEN].message = "a blank message";
    }
}

static bool judge_json(coproto_json *json, size_t length, coproto_direction from, bool is_line,
                       coproto_packet *packet) {
    *packet = (coproto_packet){.type = COPROTO_NO_PACKET};
    packet->json = json->tree;
    packet->usable = true;
    packet->traits = coproto_json_has(json, COPROTO_JSON_BLANK) ? COPROTO_TRAIT_BLANK : 0;
    if (!is_line) {
        forget_line_framing(json);
    }
    subject line = {
        .packet = packet, .record = &packet->members, .by_relay_rules = from == COPROTO_FROM_RELAY};
    judge_length(&line, length);
    size_t type_copies = 0;
    const char *type_name = find_type_name(json->tree, &type_copies);
    if (type_name == NULL) {
        judge_non_packet(&line, json);
        return true;
    }
    packet->type = coproto_type_find(type_name);
    return judge_packet(line, json, from, type_copies);
}

bool coproto_judge_json(coproto_json *json, size_t length, coproto_direction from, coproto_packet *packet) {
    return judge_json(json, length, from, true, packet);
}

static bool validate(const char *text, size_t length, coproto_direction from, bool is_line,
                     coproto_packet *packet) {
    coproto_json json;
    if (!coproto_json_read(text, length, &json)) {
        *packet = (coproto_packet){.type = COPROTO_NO_PACKET};
        return false;
    }
    return judge_json(&json, length, from, is_line, packet);
}

bool coproto_validate(const char *text, size_t length, coproto_direction from, coproto_packet *packet) {
    return validate(text, length, from, true, packet);
}

bool coproto_validate_message(const char *text, size_t length, coproto_direction from,
                              coproto_packet *packet) {
    return validate(text, length, from, false, packet);
}

void coproto_packet_free(coproto_packet *packet) {
    cJSON_Delete(packet->json);
    free(packet->npcs);
    packet->json = NULL;
    packet->npcs = NULL;
    packet->npc_count = 0;
    memset(packet->members.texts, 0, sizeof packet->members.texts);
    packet->server_name = packet->code = packet->reason = NULL;
}
