/* The JSON Schema of one member, from its check in a descriptor. */
#ifndef SCHEMA_MEMBER_SCHEMA_H
#define SCHEMA_MEMBER_SCHEMA_H

#include "schema/criteria.h"

#include <cjson/cJSON.h>
#include <coproto/descriptor.h>

/* Adds the keywords to `schema`. Those for the entries of a list are left to the caller. */
void member_schema_fill(cJSON *schema, const coproto_check *check, bool is_clients, criteria held_to);
bool member_is_required(const coproto_check *check, criteria held_to);

#endif
