/* What the library alone does with a record. */
#ifndef COPROTO_WIRE_RECORD_H
#define COPROTO_WIRE_RECORD_H

#include "coproto/packet.h"

/* Gives a string member of the packet, or of one of its entries, the text that was decoded. */
void coproto_keep_text(coproto_packet *packet, coproto_record *record, coproto_member member,
                       const char *text);

#endif
