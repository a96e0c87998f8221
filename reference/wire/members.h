/* Decodes and judges the members of a packet, by the tables. */
#ifndef COPROTO_WIRE_MEMBERS_H
#define COPROTO_WIRE_MEMBERS_H

#include "verdict.h"

#include <cjson/cJSON.h>

/* Returns false only when memory runs out. */
bool coproto_decode_members(const subject *about, const coproto_layout *layout, const cJSON *object);

#endif
