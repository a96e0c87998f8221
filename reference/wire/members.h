/* Decodes and judges the members of a packet, by its descriptor. */
#ifndef COPROTO_WIRE_MEMBERS_H
#define COPROTO_WIRE_MEMBERS_H

#include "verdict.h"

#include <cjson/cJSON.h>

/* Returns false only when memory runs out. */
bool coproto_decode_members(const subject *about, const coproto_descriptor *descriptor, const cJSON *object);

#endif
