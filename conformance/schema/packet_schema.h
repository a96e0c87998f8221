/* JSON Schemas (draft 7) that pass what the validator passes. docs/validate.md lists the exceptions. */
#ifndef SCHEMA_PACKET_SCHEMA_H
#define SCHEMA_PACKET_SCHEMA_H

#include "schema/criteria.h"

#include <cjson/cJSON.h>

/* Whether the sender sends this known type. */
bool schema_exists_for(coproto_type type, criteria held_to);

/* The caller deletes these. The first needs schema_exists_for(type). */
cJSON *schema_of_type(coproto_type type, criteria held_to);
cJSON *schema_of_any_packet(criteria held_to);

#endif
