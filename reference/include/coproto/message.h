/* The sequence header of the message transport, which `transform` and `npcState` have before their JSON. */
#ifndef COPROTO_MESSAGE_H
#define COPROTO_MESSAGE_H

#include "coproto/packet.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The types that have a header are the first COPROTO_FAMILIES of coproto_type. */
enum { COPROTO_HEADER_SIZE = 12, COPROTO_FAMILIES = 2 };

typedef struct {
    coproto_type type;
    uint32_t number; /* never 0 */
} coproto_header;

/* How many of a message's first bytes are meant as a header, sound or not: 0 unless it starts with COG2. */
size_t coproto_header_length(const char *message, size_t length);
/* Returns NULL for a sound header, or else what is wrong with it, as constant text. */
const char *coproto_header_read(const char *bytes, size_t length, coproto_header *header);
/* `header.type` is one of the two. */
void coproto_header_write(coproto_header header, char out[COPROTO_HEADER_SIZE]);

/* To validate a whole message, give coproto_validate_message what follows its header, and then call this. It
 * adds what the rules say of that header, or of having none, to the packet. `from` is the client or the
 * relay. Returns the number, or 0 unless the header is sound and fits the packet. */
uint32_t coproto_validate_header(const char *bytes, size_t length, coproto_direction from,
                                 coproto_packet *packet);

/* The next number. That after 0, and after the greatest, is 1. */
uint32_t coproto_number_after(uint32_t number);
/* Every number is newer than 0, which stands for none. */
bool coproto_number_is_newer(uint32_t number, uint32_t than);

#ifdef __cplusplus
}
#endif
#endif
