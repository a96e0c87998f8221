/* Reading JSON reports. A field that is missing or of another type reads as empty, so older reports open. */
#ifndef REPORT_JSON_STORED_H
#define REPORT_JSON_STORED_H

#include "results/results.h"

#include <cjson/cJSON.h>

typedef struct {
    const char *name; /* its file, to tell it from others */
    const cJSON *tree;
} named_report;

typedef LIST(named_report) report_list;

typedef enum { STATE_UNTESTED, STATE_HELD, STATE_BROKEN, STATE_WARNED, STATE_KNOWN, STATE_COUNT } rule_state;

/* The report of a run, a replay or an audit, for the caller to delete; or NULL, with "file: cause". Its
 * own rules become known. */
cJSON *stored_report_read(const char *path, text *error);

const cJSON *field(const cJSON *object, const char *name);
/* Never NULL. */
const char *string_of(const cJSON *item);
const char *string_field(const cJSON *object, const char *name);
bool field_is(const cJSON *object, const char *name, const char *value);
double number_field(const cJSON *object, const char *name);
uint64_t whole_field(const cJSON *object, const char *name);
bool flag_field(const cJSON *object, const char *name);
size_t count_field(const cJSON *object, const char *name);
/* The first object of the list with that value in that field, or NULL. */
const cJSON *find_by(const cJSON *list, const char *name, const char *value);

bool stored_is_audit(const cJSON *report);
/* The relay or the capture. */
const char *stored_subject(const cJSON *report);
verdict stored_verdict(const cJSON *report);
rule_set stored_in_doubt(const cJSON *report);
rule_state stored_finding_state(const cJSON *found);
rule_state stored_rule_state(const cJSON *report, coproto_rule rule);
/* Whether any of the reports has a place for the rule: only audits judge clients. */
bool stored_covers(const report_list *reports, coproto_rule rule);
/* Whether any of the reports has a finding under the rule. */
bool stored_any_breaks(const report_list *reports, coproto_rule rule);
const char *rule_state_name(rule_state state);

#endif
