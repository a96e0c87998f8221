/* For a library whose transform also has the numbers n0 to n69 and the strings s0 and s1. */
#undef NDEBUG
#include <assert.h>
#include <coproto/descriptor.h>
#include <stdio.h>
#include <string.h>

static coproto_packet decode(const char *more) {
    char line[256];
    snprintf(line, sizeof line,
             "{\"type\":\"transform\",\"x\":0,\"y\":0,\"z\":0,\"angleZ\":0,\"cellId\":\"1\"%s}", more);
    coproto_packet packet;
    assert(coproto_validate(line, strlen(line), COPROTO_FROM_CLIENT, &packet));
    return packet;
}

/* The name of the first member that counts as changed, or "". */
static const char *change(const char *before, const char *after) {
    coproto_packet sent = decode(before);
    coproto_record kept = sent.members;
    coproto_packet_free(&sent);
    coproto_packet received = decode(after);
    const coproto_field *field =
        coproto_next_change(coproto_describe(COPROTO_TRANSFORM), NULL, &kept, &received.members);
    coproto_packet_free(&received);
    return field != NULL ? coproto_member_name(field->member) : "";
}

int main(void) {
    assert(strcmp(change(",\"n69\":0.1,\"s1\":\"a\"", ",\"n69\":0.100000001,\"s1\":\"\\u0061\""), "") == 0);
    assert(strcmp(change(",\"n69\":1", ",\"n69\":2"), "n69") == 0);
    assert(strcmp(change(",\"s1\":\"a\"", ",\"s1\":\"b\""), "s1") == 0);
    assert(strcmp(change(",\"s0\":\"a\"", ""), "s0") == 0);

    coproto_packet packet = decode(",\"n2\":2,\"n69\":69,\"n40\":true,\"s0\":\"a\",\"s1\":\"b\"");
    assert(packet.server_name == NULL && packet.members.flawed == 0 &&
           coproto_record_has_flaw(&packet.members));
    coproto_member mistyped = coproto_field_find(coproto_describe(COPROTO_TRANSFORM), "n40")->member;
    assert(coproto_record_is(&packet.members, mistyped, COPROTO_IS_GIVEN));
    assert(coproto_record_is(&packet.members, mistyped, COPROTO_IS_FLAWED));
    char line[256];
    assert(coproto_encode(&packet, line, sizeof line) > 0);
    coproto_packet_free(&packet);
    return puts(line) == EOF;
}
