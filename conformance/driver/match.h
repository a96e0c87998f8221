/* Whether a packet's JSON matches a pattern. docs/scripts.md says what matches. */
#ifndef DRIVER_MATCH_H
#define DRIVER_MATCH_H

#include "script/pattern.h"

/* How many of the pattern's members the packet fails to match: 0 for a match. */
size_t match_misses(const cJSON *pattern, const cJSON *packet);

#endif
