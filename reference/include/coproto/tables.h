/* The descriptors under their earlier names, for programs that use those. */
#ifndef COPROTO_TABLES_H
#define COPROTO_TABLES_H

#include "coproto/descriptor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef coproto_descriptor coproto_layout;
#define coproto_layouts coproto_descriptors
#define coproto_entry_layout coproto_entry_descriptor

extern const coproto_delivery coproto_deliveries[COPROTO_KNOWN_TYPES];

#ifdef __cplusplus
}
#endif
#endif
