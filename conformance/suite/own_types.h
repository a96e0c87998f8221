/* The scenarios of the packet types that a profile declares. Their names start with packets/TYPE. */
#ifndef SUITE_OWN_TYPES_H
#define SUITE_OWN_TYPES_H

#include "script/script.h"

#include <coproto/packet.h>

#define OWN_TYPES_FOLDER "packets/"

/* The same declaration gives the same script. */
void own_types_write(coproto_type type, text *script);
bool own_types_read(const coproto_limits *limits, scenario_list *out, text *error);

#endif
