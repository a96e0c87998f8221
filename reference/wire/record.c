/* A record's strings and flaws. */
#include "record.h"

#include <float.h>

#define AS_SLOT(member, name) [member] = member##_TEXT_SLOT,
static const unsigned short TEXT_SLOTS[COPROTO_MEMBER_COUNT] = {COPROTO_MEMBERS(COPROTO_AS_NOTHING, AS_SLOT)};

/* FNV-1a, folded to the bits that a double holds exactly. */
static double value_of(const char *text) {
    if (*text == '\0') {
        return 0;
    }
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (; *text != '\0'; text++) {
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    }
    return (double)((hash ^ hash >> DBL_MANT_DIG) % (UINT64_C(1) << DBL_MANT_DIG));
}

void coproto_record_set_text(coproto_record *record, coproto_member member, const char *text) {
    coproto_record_set(record, member, value_of(text));
    record->texts[TEXT_SLOTS[member]] = text;
}

/* Three strings have a pointer of their own in the packet, which a program may set or clear before encoding.
 * NULL for any other. */
static const char *const *own_pointer(const coproto_packet *packet, const coproto_record *record,
                                      coproto_member member) {
    return record != &packet->members      ? NULL
           : member == COPROTO_SERVER_NAME ? &packet->server_name
           : member == COPROTO_CODE        ? &packet->code
           : member == COPROTO_REASON      ? &packet->reason
                                           : NULL;
}

void coproto_keep_text(coproto_packet *packet, coproto_record *record, coproto_member member,
                       const char *text) {
    coproto_record_set(record, member, value_of(text));
    const char **own = (const char **)own_pointer(packet, record, member);
    *(own != NULL ? own : &record->texts[TEXT_SLOTS[member]]) = text;
}

const char *coproto_text(const coproto_packet *packet, const coproto_record *record, coproto_member member) {
    const char *const *own = own_pointer(packet, record, member);
    if (own != NULL && *own != NULL) {
        return *own;
    }
    return member < COPROTO_MEMBER_COUNT && coproto_record_has(record, member)
               ? record->texts[TEXT_SLOTS[member]]
               : NULL;
}

bool coproto_record_has_flaw(const coproto_record *record) {
    uint32_t flaws = record->flawed;
    for (size_t word = 0; word < sizeof record->later_states / sizeof *record->later_states; word++) {
        flaws |= record->later_states[word][COPROTO_IS_FLAWED];
    }
    return flaws != 0;
}
