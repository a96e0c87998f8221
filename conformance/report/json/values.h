/* Building JSON reports. Each adds to an object or, with a NULL name, to an array. */
#ifndef REPORT_JSON_VALUES_H
#define REPORT_JSON_VALUES_H

#include "support/rule_set.h"
#include "transcript/not_judged.h"

#include <cjson/cJSON.h>
#include <coproto/limits.h>

/* Returns `item`. */
cJSON *put(cJSON *parent, const char *name, cJSON *item);
void put_string(cJSON *parent, const char *name, const char *string);
void put_strings(cJSON *parent, const char *name, char *const *strings, size_t count);
void put_count(cJSON *parent, const char *name, uint64_t count);
void put_time(cJSON *parent, const char *name, coproto_time time);
void put_rules(cJSON *parent, const char *name, const rule_set *rules);
/* A list of the reasons that have a count, as `not_judged`. */
void put_not_judged(cJSON *parent, const not_judged *counts);

#endif
