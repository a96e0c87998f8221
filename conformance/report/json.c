#include "report/by_rule.h"
#include "report/limit_table.h"
#include "report/report.h"
#include "report/wire_excerpt.h"
#include "support/clean_text.h"

#include <cjson/cJSON.h>

/* Of the report's format. Fields may be added within a version, never renamed or removed. */
enum { FORMAT_VERSION = 1 };

/* Adds `item` to an object or, with a NULL name, to an array, and returns it. */
static cJSON *put(cJSON *parent, const char *name, cJSON *item) {
    memory_require(name != NULL ? cJSON_AddItemToObject(parent, name, item)
                                : cJSON_AddItemToArray(parent, item));
    return item;
}

static void put_string(cJSON *parent, const char *name, const char *string) {
    text clean = {0};
    text_add_clean(&clean, string);
    put(parent, name, cJSON_CreateString(text_string(&clean)));
    text_free(&clean);
}

static void put_count(cJSON *parent, const char *name, uint64_t count) {
    put(parent, name, cJSON_CreateNumber((double)count));
}

static void put_seconds(cJSON *parent, coproto_time duration) {
    coproto_time microseconds = duration / 1000;
    put(parent, "seconds", cJSON_CreateNumber((double)microseconds / 1e6));
}

static void put_rules(cJSON *parent, const char *name, const rule_set *rules) {
    cJSON *ids = put(parent, name, cJSON_CreateArray());
    FOR_EACH_RULE(rule) {
        if (rule_set_has(rules, rule)) {
            put_string(ids, NULL, coproto_rule_id(rule));
        }
    }
}

static void put_limits(cJSON *report, const coproto_limits *limits) {
    cJSON *object = put(report, "limits", cJSON_CreateObject());
    limit_table table = limit_table_of(limits);
    for (size_t i = 0; i < COUNT_OF(table.rows); i++) {
        const limit_row *row = &table.rows[i];
        put(object, row->name,
            row->unit == LIMIT_SWITCH ? cJSON_CreateBool(row->value != 0) : cJSON_CreateNumber(row->value));
    }
    put(object, "max-players",
        limits->max_players > 0 ? cJSON_CreateNumber(limits->max_players) : cJSON_CreateNull());
    put(object, "standard", cJSON_CreateBool(limit_table_is_standard(&table)));
}

static void put_summary(cJSON *report, const run_results *results, const rule_standing *standing) {
    cJSON *summary = put(report, "summary", cJSON_CreateObject());
    put_count(summary, "cases", results->cases.count);
    put_count(summary, "passed", run_results_count(results, VERDICT_PASS));
    put_count(summary, "warned", run_results_count(results, VERDICT_WARN));
    put_count(summary, "failed", run_results_count(results, VERDICT_FAIL));
    put_count(summary, "skipped", run_results_count(results, VERDICT_SKIP));
    put_count(summary, "held", rule_count(&standing->held));
    put_count(summary, "broken", rule_count(&standing->broken));
    put_count(summary, "untested", rule_count(&standing->untested));
    put_seconds(summary, results->duration);
}

static cJSON *put_finding(cJSON *findings, const finding *found) {
    cJSON *object = put(findings, NULL, cJSON_CreateObject());
    put_string(object, "rule", coproto_rule_id(found->rule));
    put_string(object, "level", coproto_level_name(coproto_rule_level(found->rule)));
    put_string(object, "message", found->message);
    put_count(object, "line", found->place);
    return object;
}

static void put_wire(cJSON *object, const breach *broken) {
    cJSON *lines = put(object, "wire", cJSON_CreateArray());
    wire_excerpt excerpt = wire_excerpt_of(&broken->shown->record, broken->found);
    for (size_t i = 0; i < excerpt.count; i++) {
        put_string(lines, NULL, excerpt.items[i]);
    }
    wire_excerpt_free(&excerpt);
}

static void put_breach(cJSON *findings, const breach *broken) {
    const finding *found = broken->found;
    cJSON *object = put_finding(findings, found);
    put_string(object, "text", coproto_rule_text(found->rule));
    put_string(object, "expected", found->expected);
    put_string(object, "actual", found->actual);
    put_string(object, "scenario", broken->shown->name);
    put_string(object, "file", broken->shown->file);
    put_string(object, "rerun", broken->shown->rerun);
    rule_set suspects = found->suspects;
    rule_set_add(&suspects, found->rule);
    put_rules(object, "suspects", &suspects);
    cJSON *names = put(object, "scenarios", cJSON_CreateArray());
    put_string(names, NULL, broken->shown->name);
    for (size_t i = 0; i < broken->others.count; i++) {
        put_string(names, NULL, broken->others.items[i]);
    }
    put_wire(object, broken);
}

static void put_scenario(cJSON *scenarios, const case_result *result) {
    cJSON *object = put(scenarios, NULL, cJSON_CreateObject());
    put_string(object, "name", result->name);
    put_string(object, "title", result->title);
    put_string(object, "verdict", verdict_name(result->outcome));
    put_rules(object, "rules", &result->rules);
    put_seconds(object, result->duration);
    if (result->skip_reason != NULL) {
        put_string(object, "reason", result->skip_reason);
    }
    cJSON *findings = put(object, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < result->findings.count; i++) {
        put_finding(findings, &result->findings.items[i]);
    }
}

static void put_outcomes(cJSON *report, const run_results *results) {
    rule_standing standing = rule_standing_of(results);
    put_summary(report, results, &standing);
    cJSON *findings = put(report, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < standing.breaches.count; i++) {
        put_breach(findings, &standing.breaches.items[i]);
    }
    cJSON *scenarios = put(report, "scenarios", cJSON_CreateArray());
    for (size_t i = 0; i < results->cases.count; i++) {
        put_scenario(scenarios, &results->cases.items[i]);
    }
    cJSON *rules = put(report, "rules", cJSON_CreateObject());
    put_rules(rules, "held", &standing.held);
    put_rules(rules, "broken", &standing.broken);
    put_rules(rules, "untested", &standing.untested);
    rule_standing_free(&standing);
}

static void put_choices(cJSON *report, choice_set choices) {
    cJSON *list = put(report, "choices", cJSON_CreateArray());
    for (unsigned i = 0; i < CHOICE_COUNT; i++) {
        if ((choices >> i & 1) != 0) {
            cJSON *object = put(list, NULL, cJSON_CreateObject());
            put_string(object, "rule", coproto_rule_id(choice_rule((choice)i)));
            put_string(object, "text", choice_text((choice)i));
        }
    }
}

void report_json(FILE *out, const run_results *results) {
    cJSON *report = cJSON_CreateObject();
    put_count(report, "version", FORMAT_VERSION);
    put_string(report, "target", results->target);
    put_string(report, "verdict", verdict_name(run_results_verdict(results)));
    put(report, "strict", cJSON_CreateBool(results->strict));
    put_limits(report, &results->limits);
    put_outcomes(report, results);
    put_choices(report, results->choices);
    cJSON *notes = put(report, "notes", cJSON_CreateArray());
    for (size_t i = 0; i < results->notes.count; i++) {
        put_string(notes, NULL, results->notes.items[i]);
    }

    char *printed = cJSON_Print(report);
    memory_require(printed != NULL);
    fprintf(out, "%s\n", printed);
    cJSON_free(printed);
    cJSON_Delete(report);
}
