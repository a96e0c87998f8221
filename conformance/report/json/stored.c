#include "report/json/stored.h"

#include "dialect/own_rules.h"
#include "report/json/json.h"
#include "support/transport_names.h"
#include "support/user_file.h"

#include <string.h>

const cJSON *field(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

const char *string_of(const cJSON *item) {
    const char *string = cJSON_GetStringValue(item);
    return string != NULL ? string : "";
}

const char *string_field(const cJSON *object, const char *name) {
    return string_of(field(object, name));
}

bool field_is(const cJSON *object, const char *name, const char *value) {
    return strcmp(string_field(object, name), value) == 0;
}

double number_field(const cJSON *object, const char *name) {
    const cJSON *item = field(object, name);
    return item != NULL && cJSON_IsNumber(item) ? item->valuedouble : 0;
}

uint64_t whole_field(const cJSON *object, const char *name) {
    double number = number_field(object, name);
    return number >= 0 && number < 0x1p64 ? (uint64_t)number : 0;
}

bool flag_field(const cJSON *object, const char *name) {
    return cJSON_IsTrue(field(object, name));
}

size_t count_field(const cJSON *object, const char *name) {
    return (size_t)cJSON_GetArraySize(field(object, name));
}

const cJSON *find_by(const cJSON *list, const char *name, const char *value) {
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        if (field_is(item, name, value)) {
            return item;
        }
    }
    return NULL;
}

bool stored_is_audit(const cJSON *report) {
    return cJSON_IsString(field(report, "capture")) && cJSON_IsObject(field(report, "verdicts"));
}

const char *stored_subject(const cJSON *report) {
    return string_field(report, stored_is_audit(report) ? "capture" : "target");
}

verdict stored_verdict(const cJSON *report) {
    verdict outcome = VERDICT_PASS;
    while (outcome < VERDICT_SKIP && !field_is(report, "verdict", verdict_name(outcome))) {
        outcome++;
    }
    return outcome;
}

static bool check_report(const cJSON *report, const char *path, text *error) {
    double version = number_field(report, "version");
    if (version > REPORT_VERSION) {
        return user_file_error(error, path, 0, "the report's version is %g, and this relaycheck reads %d",
                               version, REPORT_VERSION);
    }
    bool is_run = cJSON_IsArray(field(report, "scenarios")) && cJSON_IsObject(field(report, "rules"));
    return (version == REPORT_VERSION && (is_run || stored_is_audit(report)) &&
            cJSON_IsArray(field(report, "findings")) &&
            field_is(report, "verdict", verdict_name(stored_verdict(report)))) ||
           user_file_error(error, path, 0, "not a report that --json of run, replay or audit wrote");
}

/* Where reports word a rule differently, the first one's words stand. */
static bool define_own_rules(const cJSON *report, const char *path, text *error) {
    const cJSON *rules = field(report, "own_rules");
    const cJSON *own = NULL;
    text cause = {0};
    cJSON_ArrayForEach(own, rules) {
        if (cause.length == 0 && coproto_rule_find(string_field(own, "rule")) == COPROTO_RULE_NONE) {
            own_rule_define(string_field(own, "rule"),
                            field_is(own, "level", "SHOULD") ? COPROTO_SHOULD : COPROTO_MUST,
                            string_field(own, "text"), &cause);
        }
    }
    bool defined = cause.length == 0 || user_file_error(error, path, 0, "%s", cause.bytes);
    text_free(&cause);
    return defined;
}

cJSON *stored_report_read(const char *path, text *error) {
    user_file file;
    cJSON *report = NULL;
    if (user_file_open(&file, path, error)) {
        const char *start = text_string(&file.content) + file.offset;
        const char *end = start;
        report = cJSON_ParseWithOpts(start, &end, true);
        if (report == NULL) {
            unsigned line = 1;
            while (start < end) {
                line += *start++ == '\n';
            }
            user_file_error(error, path, line, "not a JSON report, or one that is cut short");
        } else if (!check_report(report, path, error) || !define_own_rules(report, path, error)) {
            cJSON_Delete(report);
            report = NULL;
        }
    }
    user_file_close(&file);
    return report;
}

rule_state stored_finding_state(const cJSON *found) {
    if (flag_field(found, "known")) {
        return STATE_KNOWN;
    }
    return field_is(found, "level", coproto_level_name(COPROTO_SHOULD)) ? STATE_WARNED : STATE_BROKEN;
}

static bool lists_rule(const cJSON *ids, coproto_rule rule) {
    const cJSON *id = NULL;
    cJSON_ArrayForEach(id, ids) {
        if (strcmp(string_of(id), coproto_rule_id(rule)) == 0) {
            return true;
        }
    }
    return false;
}

rule_set stored_in_doubt(const cJSON *report) {
    rule_set doubted = {0};
    FOR_EACH_RULE(rule) {
        if (lists_rule(field(report, "in_doubt"), rule)) {
            rule_set_add(&doubted, rule);
        }
    }
    return doubted;
}

rule_state stored_rule_state(const cJSON *report, coproto_rule rule) {
    const cJSON *found = find_by(field(report, "findings"), "rule", coproto_rule_id(rule));
    if (found != NULL) {
        return stored_finding_state(found);
    }
    return lists_rule(field(field(report, "rules"), "held"), rule) ? STATE_HELD : STATE_UNTESTED;
}

/* With extensions, only a report's own lists say which rules were in force. */
static bool was_in_force(const cJSON *report, coproto_rule rule) {
    coproto_transport transport;
    transport_find(string_field(report, "transport"), &transport);
    if (cJSON_GetArraySize(field(report, "extensions")) == 0) {
        return !coproto_rule_has(rule, COPROTO_OF_EXTENSION) && coproto_rule_applies(rule, transport);
    }
    return stored_rule_state(report, rule) != STATE_UNTESTED ||
           lists_rule(field(field(report, "rules"), "untested"), rule);
}

bool stored_covers(const report_list *reports, coproto_rule rule) {
    bool covered = false;
    for (size_t i = 0; i < reports->count; i++) {
        const cJSON *report = reports->items[i].tree;
        covered |= was_in_force(report, rule) &&
                   (coproto_rule_binds_relay(rule) ||
                    (coproto_rule_level(rule) != COPROTO_OPEN && stored_is_audit(report)));
    }
    return covered;
}

bool stored_any_breaks(const report_list *reports, coproto_rule rule) {
    bool broken = false;
    for (size_t i = 0; i < reports->count; i++) {
        broken |= stored_rule_state(reports->items[i].tree, rule) >= STATE_BROKEN;
    }
    return broken;
}

const char *rule_state_name(rule_state state) {
    static const char *const NAMES[STATE_COUNT] = {[STATE_UNTESTED] = "untested",
                                                   [STATE_HELD] = "held",
                                                   [STATE_BROKEN] = "broken",
                                                   [STATE_WARNED] = "warned",
                                                   [STATE_KNOWN] = "known"};
    return NAMES[state];
}
