/* What is accepted encodes to strict JSON, validates again and encodes to the same bytes. Built once for
 * each type, named by PACKET_TYPE, and once without it, for raw lines. */
#include "targets/extensions.h"
#include "targets/target.h"

#include <coproto/descriptor.h>
#include <math.h>
#include <string.h>

enum { ROOM = 4 * COPROTO_MAX_LINE };

static bool has_no_issue_of(const coproto_packet *packet, coproto_rule rule) {
    for (size_t i = 0; i < packet->issue_count; i++) {
        if (packet->issues[i].rule == rule) {
            return false;
        }
    }
    return true;
}

static void check_issues(const coproto_packet *packet, size_t length) {
    coproto_level last = COPROTO_MUST;
    for (size_t i = 0; i < packet->issue_count; i++) {
        const coproto_issue *issue = &packet->issues[i];
        REQUIRE(coproto_rule_level(issue->rule) <= last);
        REQUIRE(issue->message != NULL && issue->position <= length + 1);
        last = coproto_rule_level(issue->rule);
    }
    if (packet->issue_count > 0) {
        coproto_rule rule = packet->issues[0].rule;
        REQUIRE(*coproto_rule_text(rule) != '\0' && *coproto_level_name(coproto_rule_level(rule)) != '\0');
        REQUIRE(coproto_rule_binds_relay(rule) == (coproto_rule_level(rule) != COPROTO_OPEN));
    }
}

static void check_same_values(const coproto_record *before, const coproto_record *after) {
    for (coproto_member member = 0; (int)member < COPROTO_MEMBER_LIMIT; member++) {
        REQUIRE(coproto_record_has(before, member) == coproto_record_has(after, member));
        REQUIRE(before->value[member] == after->value[member]);
    }
}

static void check_round_trip(const coproto_packet *packet, coproto_direction from) {
    static char first[ROOM];
    static char second[ROOM];
    size_t length = coproto_encode(packet, first, sizeof first);
    REQUIRE(length > 0);
    if (length > COPROTO_MAX_LINE) {
        return;
    }
    coproto_packet again;
    REQUIRE(coproto_validate(first, length, from, &again));
    REQUIRE(again.type == packet->type && again.usable && again.npc_count == packet->npc_count);
    REQUIRE(has_no_issue_of(&again, COPROTO_FRM_7) && has_no_issue_of(&again, COPROTO_FRM_10));
    check_same_values(&packet->members, &again.members);
    for (size_t i = 0; i < packet->npc_count; i++) {
        check_same_values(&packet->npcs[i], &again.npcs[i]);
    }
    REQUIRE(coproto_encode(&again, second, length) == length && memcmp(first, second, length) == 0);
    coproto_packet_free(&again);
}

static void check_line(const char *line, size_t length, coproto_direction from) {
    coproto_packet packet;
    REQUIRE(coproto_validate(line, length, from, &packet));
    check_issues(&packet, length);
    if (from == COPROTO_FROM_CLIENT) {
        REQUIRE(packet.members.fate == COPROTO_MAY_ACCEPT ||
                packet.usable == (packet.members.fate < COPROTO_MAY_ACCEPT));
    }
    if (packet.usable && coproto_describe(packet.type) != &coproto_unknown_descriptor) {
        check_round_trip(&packet, from);
    }
    coproto_packet_free(&packet);
}

#ifdef PACKET_TYPE
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char QUOTED[] = "\"" PACKET_TYPE "\"";
    use_extensions_for(data, 0);
    if (memmem(data, size, QUOTED, sizeof QUOTED - 1) == NULL) {
        return 0;
    }
    const coproto_descriptor *descriptor = coproto_describe(coproto_type_find(PACKET_TYPE));
    bool from_client =
        descriptor->client_sends && (!descriptor->relay_sends || memmem(data, size, "playerId", 8) == NULL);
    check_line((const char *)data, size, from_client ? COPROTO_FROM_CLIENT : COPROTO_FROM_RELAY);
    return 0;
}
#else
/* Whatever the encoder is given, it writes a whole line of finite numbers or nothing. */
static void check_encoder_refuses(const uint8_t *data, size_t size) {
    char name[16] = {0};
    char out[128];
    double number = 0;
    memcpy(name, data, size < sizeof name ? size : sizeof name - 1);
    memcpy(&number, name, sizeof number);
    coproto_packet packet = {.type = COPROTO_SESSION_ENDED, .code = name};
    coproto_record_set(&packet.members, COPROTO_CODE, 0);
    coproto_record_set(&packet.members, COPROTO_SERVER_TIME, number);
    size_t length = coproto_encode(&packet, out, sizeof out);
    REQUIRE(length == 0 ||
            (isfinite(number) && out[length - 1] == '}' && coproto_encode(&packet, out, length - 1) == 0));
    coproto_rule rule = coproto_rule_find(name);
    REQUIRE(rule == COPROTO_RULE_NONE || strcasecmp(coproto_rule_id(rule), name) == 0);
}

/* A last byte of 1 or 2 stands for spaces up to the limit, or one past it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char padded[COPROTO_MAX_LINE + 1];
    const char *line = (const char *)data;
    /* Under player-state, game-client has fewer members. */
    use_extensions_for((const uint8_t *)"S", size % 4 < 2);
    check_encoder_refuses(data, size);
    if (size > 0 && size < COPROTO_MAX_LINE && (data[size - 1] == 1 || data[size - 1] == 2)) {
        line = memcpy(memset(padded, ' ', sizeof padded), data, size - 1);
        size = COPROTO_MAX_LINE - 1U + data[size - 1];
    }
    check_line(line, size, COPROTO_FROM_CLIENT);
    check_line(line, size, size % 2 == 0 ? COPROTO_FROM_RELAY : COPROTO_FROM_EITHER);
    return 0;
}
#endif
