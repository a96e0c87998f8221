/* The validator's three entry points agree: the one with a workspace on every line, and the one for messages
 * on every line that has no line end in it and is not blank. */
#include "targets/target.h"

#include <coproto/packet.h>
#include <string.h>

static void check_same(const coproto_packet *one, const coproto_packet *other) {
    REQUIRE(one->type == other->type && one->usable == other->usable && one->traits == other->traits);
    REQUIRE(one->members.fate == other->members.fate);
    REQUIRE(one->npc_count == other->npc_count && one->issue_count == other->issue_count);
    for (coproto_member member = 0; member < COPROTO_MEMBER_COUNT; member++) {
        REQUIRE(coproto_record_has(&one->members, member) == coproto_record_has(&other->members, member));
        REQUIRE(one->members.value[member] == other->members.value[member]);
    }
    for (size_t i = 0; i < one->issue_count; i++) {
        REQUIRE(one->issues[i].rule == other->issues[i].rule);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static coproto_workspace *workspace;
    const char *line = (const char *)data;
    workspace = workspace != NULL ? workspace : coproto_workspace_new();
    coproto_packet packet;
    coproto_packet message;
    REQUIRE(workspace != NULL && coproto_validate(line, size, COPROTO_FROM_EITHER, &packet));
    const coproto_packet *quick = coproto_validate_in(workspace, line, size, COPROTO_FROM_EITHER);
    REQUIRE(quick != NULL && coproto_validate_message(line, size, COPROTO_FROM_EITHER, &message));
    check_same(&packet, quick);
    if ((packet.traits & COPROTO_TRAIT_BLANK) == 0 && memchr(line, '\n', size) == NULL &&
        memchr(line, '\r', size) == NULL) {
        check_same(&packet, &message);
    }
    coproto_packet_free(&packet);
    coproto_packet_free(&message);
    return 0;
}
