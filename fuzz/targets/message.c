/* A header is read exactly if it is the one that would be written, and a message that a relay may take has a
 * header that fits it, or none. */
#include "targets/target.h"

#include <coproto/message.h>
#include <string.h>

/* From the table in the rules. */
static bool is_sound(const uint8_t *data, size_t size) {
    return size >= COPROTO_HEADER_SIZE && memcmp(data, "COG2\1", 5) == 0 && (data[5] == 1 || data[5] == 2) &&
           memcmp(data + 6, "\0\0", 2) == 0 && memcmp(data + 8, "\0\0\0\0", 4) != 0;
}

static void check_numbers(uint32_t number) {
    uint32_t next = coproto_number_after(number);
    REQUIRE(next != 0 && coproto_number_is_newer(next, number));
    REQUIRE(!coproto_number_is_newer(number, next) && !coproto_number_is_newer(number, number));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *message = (const char *)data;
    size_t length = coproto_header_length(message, size);
    coproto_header header = {0};
    bool is_read = coproto_header_read(message, size, &header) == NULL;
    REQUIRE(length <= size && is_read == is_sound(data, size));
    if (is_read) {
        char written[COPROTO_HEADER_SIZE];
        coproto_header_write(header, written);
        REQUIRE(memcmp(written, message, sizeof written) == 0);
        check_numbers(header.number);
    }
    for (coproto_direction from = COPROTO_FROM_CLIENT; from <= COPROTO_FROM_RELAY; from++) {
        coproto_packet packet;
        REQUIRE(coproto_validate_message(message + length, size - length, from, &packet));
        uint32_t number = coproto_validate_header(message, length, from, &packet);
        REQUIRE(number == 0 || (is_read && number == header.number));
        if (packet.members.fate != COPROTO_MUST_REJECT) {
            bool needs_none =
                from == COPROTO_FROM_CLIENT || coproto_type_delivery(packet.type) == COPROTO_RELIABLE;
            REQUIRE(length > 0 ? number != 0 && packet.type == header.type : needs_none);
        }
        coproto_packet_free(&packet);
    }
    return 0;
}
