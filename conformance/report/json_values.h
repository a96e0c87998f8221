/* Building JSON reports. Each adds to an object or, with a NULL name, to an array. */
#ifndef REPORT_JSON_VALUES_H
#define REPORT_JSON_VALUES_H

#include "judge/choices.h"
#include "results/by_rule.h"
#include "transcript/finding.h"
#include "transcript/transcript.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* Of the reports' format. Fields may be added within a version, never renamed or removed. */
enum { REPORT_VERSION = 1 };

/* Returns `item`. */
cJSON *put(cJSON *parent, const char *name, cJSON *item);
void put_string(cJSON *parent, const char *name, const char *string);
void put_strings(cJSON *parent, const char *name, char *const *strings, size_t count);
void put_count(cJSON *parent, const char *name, uint64_t count);
void put_time(cJSON *parent, const char *name, coproto_time time);
void put_rules(cJSON *parent, const char *name, const rule_set *rules);
void put_choices(cJSON *report, choice_set choices);
/* Its rule, level, message and line. Returns the new object. */
cJSON *put_finding(cJSON *findings, const finding *found);
/* Its text, expected, actual and suspects. */
void put_finding_details(cJSON *object, const finding *found);
/* Its wire and its sequence. */
void put_wire(cJSON *object, const transcript *record, const finding *found);
cJSON *sequence_of(const transcript *record, const finding *found);
void put_standing(cJSON *report, const rule_standing *standing);
void print_tree(FILE *out, const cJSON *report);
void print_and_delete(FILE *out, cJSON *report);

#endif
