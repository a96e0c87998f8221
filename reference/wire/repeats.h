/* What json.c lends to plain_json.c. */
#ifndef COPROTO_WIRE_REPEATS_H
#define COPROTO_WIRE_REPEATS_H

#include <cjson/cJSON.h>
#include <stdbool.h>

/* Looks at the object's own members only. Also false when memory runs out. */
bool coproto_names_are_distinct(const cJSON *object);

#endif
