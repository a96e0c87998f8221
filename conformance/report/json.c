#include "report/json_values.h"
#include "report/limit_table.h"
#include "report/report.h"
#include "results/by_rule.h"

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
    put_time(summary, "seconds", results->duration);
}

static void put_breach(cJSON *findings, const breach *broken) {
    const finding *found = broken->found;
    cJSON *object = put_finding(findings, found);
    put_finding_details(object, found);
    put_string(object, "scenario", broken->shown->name);
    put_string(object, "file", broken->shown->file);
    put_string(object, "rerun", broken->shown->rerun);
    put_string(object, "output", broken->shown->relay_output);
    put(object, "known", cJSON_CreateBool(broken->shown->is_known));
    cJSON *names = put(object, "scenarios", cJSON_CreateArray());
    put_string(names, NULL, broken->shown->name);
    for (size_t i = 0; i < broken->others.count; i++) {
        put_string(names, NULL, broken->others.items[i]);
    }
    put_wire(object, &broken->shown->record, found);
}

static void put_scenario(cJSON *scenarios, const case_result *result) {
    cJSON *object = put(scenarios, NULL, cJSON_CreateObject());
    put_string(object, "name", result->name);
    put_string(object, "title", result->title);
    put_string(object, "verdict", verdict_name(result->outcome));
    put(object, "known", cJSON_CreateBool(result->is_known));
    put_rules(object, "rules", &result->rules);
    put_time(object, "seconds", result->duration);
    if (result->skip_reason != NULL) {
        put_string(object, "reason", result->skip_reason);
    }
    if (result->soak.rate > 0) {
        cJSON *soak = put(object, "soak", cJSON_CreateObject());
        put_count(soak, "players", result->soak.players);
        put(soak, "rate", cJSON_CreateNumber(result->soak.rate));
        put_count(soak, "deliveries", result->soak.deliveries);
        put(soak, "median_delay", cJSON_CreateNumber(report_seconds(result->soak.median_delay)));
        put(soak, "p99_delay", cJSON_CreateNumber(report_seconds(result->soak.high_delay)));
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
    put_standing(report, &standing);
    rule_standing_free(&standing);
}

cJSON *report_tree(const run_results *results) {
    cJSON *report = cJSON_CreateObject();
    put_count(report, "version", REPORT_VERSION);
    put_string(report, "target", results->target);
    put_string(report, "verdict", verdict_name(run_results_verdict(results)));
    put(report, "strict", cJSON_CreateBool(results->strict));
    put_limits(report, &results->limits);
    put_outcomes(report, results);
    cJSON *stale = put(report, "stale", cJSON_CreateArray());
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        cJSON *entry = put(stale, NULL, cJSON_CreateObject());
        put_string(entry, "file", results->stale_entries.items[i].file);
        put_count(entry, "line", results->stale_entries.items[i].line);
        put_string(entry, "message", results->stale_entries.items[i].message);
    }
    put_choices(report, results->choices);
    put_strings(report, "notes", results->notes.items, results->notes.count);
    return report;
}

void report_json(FILE *out, const run_results *results) {
    print_and_delete(out, report_tree(results));
}
