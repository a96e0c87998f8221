/* Written against version 0.1.0 of packet.h and tables.h. It must go on working as it is: never edit it. */
#undef NDEBUG
#include <assert.h>
#include <coproto/packet.h>
#include <coproto/tables.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const uint32_t PLACE = COPROTO_BIT(COPROTO_X) | COPROTO_BIT(COPROTO_CELL_ID);

static coproto_packet decode(const char *line) {
    coproto_packet packet;
    assert(coproto_validate(line, strlen(line), COPROTO_FROM_EITHER, &packet));
    return packet;
}

static void expect_encoding(const coproto_packet *packet, const char *expected) {
    char line[256];
    assert(coproto_encode(packet, line, sizeof line) > 0 && strcmp(line, expected) == 0);
}

static void masks(void) {
    coproto_packet packet = decode("{\"type\":\"transform\",\"x\":1,\"y\":\"a\",\"cellId\":\"0000003C\"}");
    uint32_t *readable = &packet.members.readable;
    assert(*readable == PLACE && packet.members.given == (PLACE | COPROTO_BIT(COPROTO_Y)));
    assert((packet.members.flawed & COPROTO_BIT(COPROTO_Z)) != 0);
    printf("given %" PRIx32 ":", packet.members.given);
    for (int member = 0; member < COPROTO_MEMBER_COUNT; member++) {
        if (packet.members.given & COPROTO_BIT(member)) {
            printf(" %s", coproto_member_names[member]);
        }
    }
    *readable &= ~COPROTO_BIT(COPROTO_X);
    *readable |= COPROTO_BIT(COPROTO_Z);
    packet.members.value[COPROTO_Z] = 7;
    expect_encoding(&packet, "{\"type\":\"transform\",\"z\":7,\"cellId\":\"0000003C\"}");
    coproto_packet_free(&packet);
}

static void strings(void) {
    coproto_packet packet = decode("{\"type\":\"welcome\",\"playerId\":1,\"serverName\":\"Diamond City\"}");
    assert(strcmp(packet.server_name, "Diamond City") == 0 && packet.code == NULL);
    coproto_packet_free(&packet);

    packet = decode("{\"type\":\"sessionEnded\",\"code\":\"full\",\"reason\":\"No room\"}");
    assert(strcmp(packet.code, "full") == 0 && strcmp(packet.reason, "No room") == 0);
    assert(packet.members.readable == (COPROTO_BIT(COPROTO_CODE) | COPROTO_BIT(COPROTO_REASON)));
    packet.code = "kicked";
    packet.reason = NULL;
    expect_encoding(&packet, "{\"type\":\"sessionEnded\",\"code\":\"kicked\"}");
    coproto_packet_free(&packet);

    expect_encoding(&(coproto_packet){.type = COPROTO_WELCOME, .server_name = "Goodneighbor"},
                    "{\"type\":\"welcome\",\"serverName\":\"Goodneighbor\"}");
}

static void tables(void) {
    static_assert(sizeof coproto_layouts / sizeof *coproto_layouts == COPROTO_KNOWN_TYPES,
                  "one for each type");
    for (int type = 0; type < COPROTO_KNOWN_TYPES; type++) {
        const coproto_layout *layout = &coproto_layouts[type];
        assert((layout->client_sends && layout->relay_sends) == (type < COPROTO_GAMEPLAY_TYPES));
        assert(coproto_deliveries[type] == coproto_type_delivery((coproto_type)type));
        for (size_t i = 0; i < layout->field_count; i++) {
            assert(coproto_member_names[layout->fields[i].member] != NULL);
        }
    }
    assert(strcmp(coproto_layouts[COPROTO_HELLO].name, "hello") == 0);
    assert(coproto_deliveries[COPROTO_NPC_STATE] == COPROTO_UNRELIABLE_SEQUENCED);
    const coproto_field *source = coproto_entry_layout.fields;
    assert(source->member == COPROTO_SOURCE_FORM_ID && coproto_check_is_required(source->from_client));
}

int main(void) {
    masks();
    strings();
    tables();
    return 0;
}
