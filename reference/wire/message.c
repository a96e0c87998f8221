#include "coproto/message.h"

#include "rulings.h"
#include "verdict.h"

#include <string.h>

static const char MAGIC[4] = {'C', 'O', 'G', '2'};

enum { VERSION = 1, VERSION_AT = 4, FAMILY_AT = 5, ZEROS_AT = 6, NUMBER_AT = 8 };

size_t coproto_header_length(const char *message, size_t length) {
    if (length < sizeof MAGIC || memcmp(message, MAGIC, sizeof MAGIC) != 0) {
        return 0;
    }
    return length < COPROTO_HEADER_SIZE ? length : COPROTO_HEADER_SIZE;
}

const char *coproto_header_read(const char *bytes, size_t length, coproto_header *header) {
    const unsigned char *at = (const unsigned char *)bytes;
    if (coproto_header_length(bytes, length) != COPROTO_HEADER_SIZE) {
        return "it is not 12 bytes that start with COG2";
    }
    if (at[VERSION_AT] != VERSION) {
        return "its version is not 1";
    }
    if (at[FAMILY_AT] == 0 || at[FAMILY_AT] > COPROTO_FAMILIES) {
        return "its family is neither 1 nor 2";
    }
    if (at[ZEROS_AT] != 0 || at[ZEROS_AT + 1] != 0) {
        return "its bytes 6 and 7 are not zero";
    }
    *header = (coproto_header){.type = (coproto_type)(at[FAMILY_AT] - 1)};
    for (size_t i = NUMBER_AT; i < COPROTO_HEADER_SIZE; i++) {
        header->number = header->number << 8 | at[i];
    }
    return header->number == 0 ? "its number is 0" : NULL;
}

void coproto_header_write(coproto_header header, char out[COPROTO_HEADER_SIZE]) {
    unsigned char bytes[COPROTO_HEADER_SIZE] = {
        [VERSION_AT] = VERSION, [FAMILY_AT] = (unsigned char)(header.type + 1)};
    memcpy(bytes, MAGIC, sizeof MAGIC);
    for (size_t i = COPROTO_HEADER_SIZE; i-- > NUMBER_AT; header.number >>= 8) {
        bytes[i] = (unsigned char)header.number;
    }
    memcpy(out, bytes, sizeof bytes);
}

static const char *misfit(coproto_header header, const coproto_packet *packet) {
    if ((packet->traits & COPROTO_TRAIT_BLANK) != 0) {
        return "no JSON follows it";
    }
    bool fits = packet->type == header.type || packet->type == COPROTO_NO_PACKET;
    return fits ? NULL : "it names the family of another type";
}

static coproto_ruling ruling_on_fault(coproto_direction from, const coproto_packet *packet) {
    if (from != COPROTO_FROM_RELAY) {
        return (coproto_ruling)MUST_REJECT(MSG_4);
    }
    bool wants_none =
        packet->type != COPROTO_NO_PACKET && coproto_type_delivery(packet->type) == COPROTO_RELIABLE;
    return wants_none ? (coproto_ruling)MUST_REJECT(MSG_2) : (coproto_ruling)MUST_REJECT(MSG_3);
}

uint32_t coproto_validate_header(const char *bytes, size_t length, coproto_direction from,
                                 coproto_packet *packet) {
    const subject whole = {.packet = packet, .record = &packet->members};
    if (length == 0 && coproto_type_delivery(packet->type) == COPROTO_RELIABLE) {
        return 0;
    }
    if (length == 0 && from != COPROTO_FROM_RELAY) {
        coproto_pass_ruling(&whole, (coproto_ruling)SHOULD_ACCEPT(MSG_5), NULL, NULL, 0);
        return 0;
    }
    coproto_header header;
    const char *fault = length == 0 ? "missing" : coproto_header_read(bytes, length, &header);
    fault = fault != NULL ? fault : misfit(header, packet);
    if (fault == NULL) {
        return header.number;
    }
    /* Of two rules that reject it, the one on headers is the more exact. */
    coproto_ruling ruling = ruling_on_fault(from, packet);
    coproto_pass_ruling(&whole, ruling, "header", fault, 0);
    packet->members.fate_rule = ruling.rule;
    return 0;
}

uint32_t coproto_number_after(uint32_t number) {
    return number == UINT32_MAX ? 1 : number + 1;
}

bool coproto_number_is_newer(uint32_t number, uint32_t than) {
    return than == 0 || (number != than && number - than <= INT32_MAX);
}
